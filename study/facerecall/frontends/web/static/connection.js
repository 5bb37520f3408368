// Talking to the server. A request is repeated until it is answered, and counts once.

import { page, panel, ticket } from "./identity.js";

const PATIENCE = 20000;
let hasLeft = false;

// Back and Forward can bring a page back as it was, with a target on it. So it starts afresh.
addEventListener("pagehide", () => {
  hasLeft = true;
  document.querySelector("main").remove();
});
addEventListener("pageshow", ({ persisted }) => persisted && location.reload());

export function post(action, message, signal) {
  const display = { window: [innerWidth, innerHeight], sharp: innerHeight * devicePixelRatio >= 1000 };
  return fetch(`${location.pathname}/${action}`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ ticket, page, panel, ...display, ...message }),
    signal,
  });
}

export async function send(action, message) {
  const waiting = document.querySelector("#waiting");
  const slow = setTimeout(() => (waiting.hidden = false), 2000);
  for (let wait = 250; ; wait = Math.min(2 * wait, 3000)) {
    if (hasLeft) await new Promise(() => {});
    const timeout = new AbortController();
    const giveUp = setTimeout(() => timeout.abort(), PATIENCE);
    try {
      const reply = await post(action, message, timeout.signal);
      if (action === "expose") {
        clearTimeout(giveUp); // a video can take a while to arrive
        setTimeout(() => timeout.abort(), 12 * PATIENCE);
      }
      if (reply.ok || [404, 413, 422].includes(reply.status)) {
        const content = reply.ok ? await reply.json() : { notice: document.body.dataset.brokenLink };
        clearTimeout(slow);
        waiting.hidden = true;
        return content;
      }
    } catch {}
    await new Promise((done) => setTimeout(done, wait * (0.5 + Math.random())));
  }
}
