// A participant's or a judge's page: show what the server sends, time it, and send the answer.

import { close, isAnswered, nextAnswer, released, settle, stillWaiting, useRule } from "./answering.js";
import { moveByArrow } from "./arrows.js";
import { send } from "./connection.js";
import { useToken } from "./editing.js";
import { make } from "./elements.js";
import { lastPage, timeUp } from "./endings.js";
import { DRAFT, UNSENT, hasBrokenPanelId, isShared, stored } from "./identity.js";
import { draw } from "./screens.js";
import { after, event, frame, needRoom, never, visible, watch } from "./timing.js";

const main = document.querySelector("main");
const tooSmall = document.querySelector("#too-small");
const skipWait = document.querySelector("#skip-wait");
let words = {};
let previous = {}; // the last answer
let sending = null; // it again, as it was sent, while the same things are on view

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

const buttons = (...names) => names.map((name) => ({ name, words: words[`button_${name}`] }));

// The button is in the banner, which only a try-out shows.
function skipped() {
  skipWait.hidden = false;
  return new Promise((done) => (skipWait.onclick = () => done({ choice: "skip_wait" })));
}

function show(root, isSame) {
  // A face in focus would look like a hint, unless the same faces are still there.
  const focused = isSame && document.activeElement?.name;
  main.replaceChildren(root);
  skipWait.hidden = true;
  scrollTo(0, 0);
  watch();
  const again = focused && root.querySelector(`[name="${CSS.escape(focused)}"]:enabled`);
  (again || root.querySelector(".entry > *") || root.querySelector("h1")).focus({ preventScroll: true });
}

// What ends a screen if the person does not.
async function ending(screen, video, isPlaying) {
  if (!video) {
    const early = screen.kind === "exposure" ? 0.024 : 0; // taking the face away takes a frame or two
    await (screen.seconds ? after(screen.seconds - early) : never());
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
  useToken(screen.token);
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
  const end = Promise.race([ending(screen, video, isPlaying), screen.seconds ? skipped() : never()]);
  const { choice, position = null, text = "", stays, now } = await nextAnswer(end);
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

function finish(reply) {
  needRoom([0, 0]);
  show(lastPage(reply, words), false);
}

// The visit begins with a click, or a page left open would log a return that nobody had made.
async function waitForNextVisit(reply) {
  finish(reply);
  // Whoever is at a shared computer by then is someone else.
  const staysPut = isShared || reply.wait_seconds === null;
  const isSkipped = await Promise.race([skipped(), staysPut ? never() : timeUp(reply.wait_seconds)]);
  if (isSkipped) return send("open", { skips_wait: true });
  await present({ kind: "message", step: "next_visit", text: words.online_time_has_come, buttons: buttons("continue") });
  return send("open", {});
}

async function askForReturnCode({ ask_return_code, may_be_new }) {
  const choices = buttons("typed", ...(may_be_new ? ["first_visit"] : []));
  const screen = { kind: "message", step: "return_code", token: 0, text: ask_return_code, entry: "line", most_text: 40 };
  const { text } = await present({ ...screen, buttons: choices });
  stored(DRAFT, null);
  return send("open", text ? { return_code: text } : { is_first_visit: true });
}

async function askForConsent({ consent, consent_sha256, if_declined }) {
  const { choice, seconds } = await present({ kind: "message", step: "consent", text: consent, buttons: buttons("agree", "decline") });
  return choice === "decline" ? if_declined : send("open", { consent: true, consent_sha256, seconds });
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
  const unsent = [stored(UNSENT) ?? []].flat();
  for (const response of unsent) await send("answer", { ...response, unsent_up_to: unsent.at(-1).token });
  stored(UNSENT, null);
  let reply = await send("open", {});
  words = reply.words ?? {};
  useRule({ ...reply.rule, too_soon: words.too_soon, keep });
  tooSmall.textContent = words.online_too_small;
  for (;;) {
    if (reply.least_window) needRoom(reply.least_window);
    if ((reply.consent || reply.ask_return_code) && hasBrokenPanelId) {
      return finish({ notice: words.online_needs_panel });
    } else if (reply.ask_return_code) {
      reply = await askForReturnCode(reply);
    } else if (reply.consent) {
      reply = await askForConsent(reply);
    } else if (reply.exposure) {
      main.replaceChildren();
      await visible();
      reply = await send("expose", { token: reply.exposure });
    } else if (reply.screen) {
      reply = await answer(await present(reply.screen));
    } else if (reply.back) {
      reply = await waitForNextVisit(reply);
    } else if (reply.reload) {
      reply = await send("open", {});
    } else {
      return finish(reply);
    }
  }
}

// A key that is held down must not answer screen after screen.
addEventListener("keydown", (key) => key.repeat && key.key === "Enter" && key.preventDefault());
addEventListener("keydown", moveByArrow);
addEventListener("contextmenu", (click) => click.target.matches("img, video") && click.preventDefault());
run();
