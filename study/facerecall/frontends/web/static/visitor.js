// A participant's or a judge's page: show what the server sends, time it, and send the answer.

import { make } from "./elements.js";
import { hasBrokenPanelId, send, stored } from "./line.js";
import { draw, fit } from "./screens.js";

const UNSENT = `facerecall unsent ${location.pathname}`;
const DOUBLE_CLICK = 500;
const main = document.querySelector("main");
const tooSmall = document.querySelector("#too-small");
let words = {};
let least = [0, 0];

const event = (target, name) =>
  new Promise((done) => target.addEventListener(name, done, { once: true }));
// A hidden page gets no frames, so that must not be waited for.
const frame = () =>
  document.hidden ||
  Promise.race([new Promise(requestAnimationFrame), event(document, "visibilitychange")]);

// Milliseconds for which the screen could not be seen: another tab, or too small a window.
const unseen = { before: 0, since: null };
function watch() {
  tooSmall.hidden = innerWidth >= least[0] && innerHeight >= least[1];
  main.inert = !tooSmall.hidden;
  const now = performance.now();
  unseen.before += now - (unseen.since ?? now);
  unseen.since = document.hidden || !tooSmall.hidden ? now : null;
  fit(main);
  return unseen.before;
}

async function visible() {
  for (watch(); unseen.since !== null; watch()) {
    await Promise.race([event(window, "resize"), event(document, "visibilitychange")]);
  }
}

// A browser may refuse to start a video with sound until the person asks for it.
async function start(video, root) {
  try {
    await video.play();
  } catch (error) {
    if (error.name !== "NotAllowedError") return false;
    const button = make("button", { name: "play" }, words.button_play);
    root.querySelector(".buttons").append(button);
    await event(button, "click");
    button.remove();
    return start(video, root);
  }
  return true;
}

// The video's own end waits for its sound, which may outlast the picture.
function pictureEnd(video, seconds) {
  return new Promise((done) => {
    const check = () =>
      video.ended || !video.isConnected || video.currentTime - (video.dataset.start ?? 0) >= seconds - 0.024
        ? done()
        : setTimeout(check, 8);
    check();
  });
}

async function present(screen) {
  let settle;
  let onset = Infinity;
  const chosen = new Promise((done) => (settle = done));
  const root = draw(screen, (choice, position, click) => {
    const now = performance.now();
    const isEcho = click?.detail > 1 && now - onset < DOUBLE_CLICK;
    if (now >= onset && !isEcho) settle({ choice, position, now });
  });
  // Nothing appears, and no clock starts, until every picture can be drawn.
  await Promise.all(Array.from(root.querySelectorAll("img"), (image) => image.decode().catch(() => {})));
  await visible();
  await frame();
  const focused = document.activeElement?.name;
  main.replaceChildren(root);
  watch();
  // A face in focus would look like a hint, unless the same faces are still there.
  const isSame = screen.kind === "panel" || Object.keys(screen.marks ?? {}).length > 0;
  const again = isSame && focused && root.querySelector(`[name="${CSS.escape(focused)}"]:enabled`);
  (again || root.querySelector(".entry > *") || root.querySelector("h1")).focus();
  const video = root.querySelector("video");
  const isPlaying = video && (await start(video, root));
  video?.classList.add("playing");
  await frame();
  const hiddenBefore = watch();
  onset = performance.now();
  if (video) {
    pictureEnd(video, screen.seconds).then(() => settle({ choice: "timeout", position: null }));
    video.onerror = () => settle({ choice: "interrupted", position: null });
    video.onpause = () => video.ended || video.play();
    if (!isPlaying) video.onerror();
  } else if (screen.seconds) {
    const early = screen.kind === "exposure" ? 24 : 0; // taking the face away takes a frame or two
    setTimeout(() => settle({ choice: "timeout", position: null }), 1000 * screen.seconds - early);
  }
  const { choice, position, now } = await chosen;
  if (screen.kind === "exposure") {
    await frame();
    main.replaceChildren();
    await frame();
  }
  const lasted = (now ?? performance.now()) - onset;
  const hidden = Math.min(watch() - hiddenBefore, lasted);
  root.classList.add("answered");
  // A timed task runs on while it is hidden, since the delay that it fills does.
  const seconds = (screen.seconds && screen.kind !== "exposure" ? lasted : lasted - hidden) / 1000;
  const typed = choice === "typed" ? root.querySelector(".entry > *").value : "";
  const text = typed.replace(/\p{Surrogate}/gu, "\uFFFD");
  if (video) URL.revokeObjectURL(video.src);
  return { token: screen.token, choice, position, text, seconds, hidden_seconds: hidden / 1000 };
}

function finish(text, address) {
  least = [0, 0];
  const root = draw({ kind: "end", text }, () => {});
  main.replaceChildren(root);
  watch();
  root.querySelector("h1").focus();
  if (address) {
    root.querySelector(".buttons").append(make("a", { href: address }, words.button_return));
    // A debriefing must not be snatched away from its reader.
    if (text.length < 200) setTimeout(() => location.replace(address), 3000);
  }
}

function comeBack(text, [earliest, latest]) {
  const style = { weekday: "long", day: "numeric", month: "long", hour: "numeric", minute: "2-digit" };
  const at = (time, more) => new Date(Date.parse(time) + more).toLocaleString(undefined, style);
  const when = words.online_come_back.replace("{earliest}", at(earliest, 59999));
  finish(`${text}\n\n${when.replace("{latest}", at(latest, 0))}`);
}

async function answer(response) {
  const reply = await send("answer", stored(UNSENT, response));
  stored(UNSENT, null);
  return reply;
}

async function run() {
  if (stored(UNSENT)) await answer(stored(UNSENT));
  let reply = await send("open", {});
  words = reply.words ?? {};
  tooSmall.textContent = words.online_too_small;
  document.querySelector("#waiting").textContent = words.online_waiting;
  least = reply.least_window ?? least;
  for (;;) {
    if (reply.consent && hasBrokenPanelId()) {
      return finish(words.online_needs_panel);
    } else if (reply.consent) {
      const buttons = ["agree", "decline"].map((name) => ({ name, words: words[`button_${name}`] }));
      const { choice, seconds } = await present({ kind: "message", step: "consent", text: reply.consent, buttons });
      if (choice === "decline") return finish(words.online_declined);
      reply = await send("open", { consent: true, consent_sha256: reply.consent_sha256, seconds });
    } else if (reply.exposure) {
      main.replaceChildren();
      await visible();
      reply = await send("expose", { token: reply.exposure });
    } else if (reply.screen) {
      reply = await answer(await present(reply.screen));
    } else if (reply.back) {
      return comeBack(reply.notice, reply.back);
    } else if (reply.reload) {
      reply = await send("open", {});
    } else {
      return finish(reply.end ?? reply.notice, reply.redirect);
    }
  }
}

addEventListener("resize", watch);
document.addEventListener("visibilitychange", watch);
// A key that is held down must not answer screen after screen.
addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && key.preventDefault());
addEventListener("keydown", (key) => {
  if (key.key.startsWith("Arrow") && key.target.matches("h1")) main.querySelector(".face")?.focus();
});
addEventListener("contextmenu", (click) => click.target.matches("img, video") && click.preventDefault());
run();
