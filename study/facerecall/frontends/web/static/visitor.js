// A participant's or a judge's page: show what the server sends, time it, and send the answer.

import { close, isAnswered, nextAnswer, released, settle, stillWaiting, useRule } from "./answering.js";
import { make } from "./elements.js";
import { hasBrokenPanelId, send, stored } from "./connection.js";
import { DRAFT, draw, fit } from "./screens.js";

const UNSENT = `facerecall unsent ${location.pathname}`;
const main = document.querySelector("main");
const tooSmall = document.querySelector("#too-small");
let words = {};
let least = [0, 0];
let previous = {}; // the last answer
let sending = null; // it again, as it was sent, while the same things are on view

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
  // A file's own clock need not begin at 0, so both it and ours must have run for that long.
  const [began, first] = [performance.now(), video.currentTime];
  const played = () =>
    Math.min((performance.now() - began) / 1000, video.currentTime - (video.dataset.start ?? first));
  return new Promise((done) => {
    const check = () => (video.ended || !video.isConnected || played() >= seconds - 0.024 ? done() : setTimeout(check, 8));
    check();
  });
}

const after = (seconds) => new Promise((done) => setTimeout(done, 1000 * seconds));

function show(root, isSame) {
  // A face in focus would look like a hint, unless the same faces are still there.
  const focused = isSame && document.activeElement?.name;
  main.replaceChildren(root);
  scrollTo(0, 0);
  watch();
  const again = focused && root.querySelector(`[name="${CSS.escape(focused)}"]:enabled`);
  (again || root.querySelector(".entry > *") || root.querySelector("h1")).focus({ preventScroll: true });
}

// What ends a screen if the person does not.
async function ending(screen, video, isPlaying) {
  if (!video) {
    const early = screen.kind === "exposure" ? 0.024 : 0; // taking the face away takes a frame or two
    await (screen.seconds ? after(screen.seconds - early) : new Promise(() => {}));
    return { choice: "timeout" };
  }
  video.onpause = () => video.isConnected && !video.ended && video.play();
  const failure = isPlaying ? event(video, "error") : Promise.resolve();
  return Promise.race([
    failure.then(() => ({ choice: "interrupted" })),
    pictureEnd(video, screen.seconds).then(() => ({ choice: "timeout" })),
  ]);
}

async function present(screen) {
  const root = draw(screen, words);
  // Nothing appears, and no clock starts, until every picture can be drawn.
  await Promise.all(Array.from(root.querySelectorAll("img"), (image) => image.decode().catch(() => {})));
  const video = root.querySelector("video");
  let { now: onset, hiddenBefore } = previous;
  let isPlaying = false;
  if (previous.stays && screen.token === previous.token + 1) {
    await released();
    if (!isAnswered(screen)) show(root, true);
  } else {
    await visible();
    await frame();
    const appeared = settle(root);
    sending = stored(UNSENT, null);
    show(root, screen.kind === "panel" || Object.keys(screen.marks ?? {}).length > 0);
    isPlaying = video && (await start(video, root));
    video?.classList.add("playing");
    await frame();
    hiddenBefore = watch();
    onset = performance.now();
    appeared();
  }
  const { choice, position = null, text = "", stays, now } = await nextAnswer(ending(screen, video, isPlaying));
  if (!stays) close(root);
  if (screen.kind === "exposure") {
    await frame();
    main.replaceChildren();
    await frame();
  }
  const lasted = Math.max(0, (now ?? performance.now()) - onset);
  previous = { token: screen.token, stays, now, hiddenBefore: watch() };
  const hidden = Math.min(previous.hiddenBefore - hiddenBefore, lasted);
  // A timed task runs on while it is hidden, since the delay that it fills does.
  const seconds = (screen.seconds && screen.kind !== "exposure" ? lasted : lasted - hidden) / 1000;
  if (video) URL.revokeObjectURL(video.src);
  const sendable = text.replace(/\p{Surrogate}/gu, "\uFFFD");
  return { token: screen.token, choice, position, text: sendable, seconds, hidden_seconds: hidden / 1000 };
}

function finish(text, address) {
  least = [0, 0];
  const root = draw({ kind: "end", text }, words);
  show(root, false);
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

// The answer that is on its way, and those that wait behind it, outlast a reload.
function keep(waiting) {
  if (!sending) return;
  const later = waiting.map(({ choice, position, now }, at) => {
    const seconds = Math.max(0, now - (waiting[at - 1] ?? previous).now) / 1000;
    return { token: sending.token + at + 1, choice, position, seconds };
  });
  stored(UNSENT, [sending, ...later]);
}

async function answer(response) {
  sending = response;
  keep(stillWaiting());
  stored(DRAFT, null);
  const reply = await send("answer", response);
  if (!stillWaiting().length) stored(UNSENT, null);
  return reply;
}

async function run() {
  for (const response of [stored(UNSENT) ?? []].flat()) await send("answer", response);
  stored(UNSENT, null);
  let reply = await send("open", {});
  words = reply.words ?? {};
  useRule({ ...reply.rule, too_soon: words.too_soon, keep });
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
