// Talking to the server. A request is repeated until it is answered, and counts once.

const PATIENCE = 20000;

function random() {
  const bytes = crypto.getRandomValues(new Uint8Array(16));
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Some private windows refuse storage. The study then works until the page is reloaded.
export function stored(name, value) {
  try {
    if (value === undefined) return JSON.parse(localStorage.getItem(name));
    if (value === null) localStorage.removeItem(name);
    else localStorage.setItem(name, JSON.stringify(value));
  } catch {}
  return value ?? null;
}

function panel() {
  const given = new URLSearchParams(location.search);
  const get = (...names) =>
    names.map((name) => given.get(name)).find((id) => /^[a-z\d][\w-]{0,63}$/i.test(id ?? ""));
  if (get("PROLIFIC_PID")) {
    const more = { panel_study: get("STUDY_ID"), panel_session: get("SESSION_ID") };
    return { panel: "prolific", panel_id: get("PROLIFIC_PID"), ...more };
  }
  const code = get("survey_code", "sona_id", "id");
  return code ? { panel: "sona", panel_id: code } : null;
}

// Going on without the ID would cost this person their reward.
export function hasBrokenPanelId() {
  const given = new URLSearchParams(location.search);
  return !panel() && ["PROLIFIC_PID", "survey_code", "sona_id", "id"].some((name) => given.has(name));
}

const ticket = stored("facerecall ticket") ?? stored("facerecall ticket", random());
const page = random();

export async function send(action, message) {
  const waiting = document.querySelector("#waiting");
  const slow = setTimeout(() => (waiting.hidden = false), 2000);
  for (let wait = 250; ; wait = Math.min(2 * wait, 3000)) {
    const display = { window: [innerWidth, innerHeight], sharp: innerHeight * devicePixelRatio >= 1000 };
    const timeout = new AbortController();
    const giveUp = setTimeout(() => timeout.abort(), PATIENCE);
    try {
      const reply = await fetch(`${location.pathname}/${action}`, {
        method: "POST",
        headers: { "content-type": "application/json" },
        body: JSON.stringify({ ticket, page, panel: panel(), ...display, ...message }),
        signal: timeout.signal,
      });
      if (action === "expose") {
        clearTimeout(giveUp); // a video can take a while to arrive
        setTimeout(() => timeout.abort(), 12 * PATIENCE);
      }
      if (reply.ok || [404, 413, 422].includes(reply.status)) {
        const content = reply.ok ? await reply.json() : { notice: "This link does not work." };
        clearTimeout(slow);
        waiting.hidden = true;
        return content;
      }
    } catch {}
    await new Promise((done) => setTimeout(done, wait * (0.5 + Math.random())));
  }
}
