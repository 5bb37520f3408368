// Which clicks count. The window's clicks.py keeps the same rule.
//
// A click counts only once its screen has been up long enough to be seen. If an answer leaves the
// same things on view, as a first pick does, later clicks wait their turn and none is dropped.

const NOTICE = 2000;
const notice = document.querySelector("#notice");
const waiting = [];
let rule = {};
let liveFrom = Infinity;
let last = {};
let pressed = { at: 0, isDown: false };
let hideNotice;
let onAnswer = () => {};
let onRelease = () => {};

export function useRule(given) {
  rule = given;
}

function refuse() {
  notice.textContent = rule.too_soon;
  notice.hidden = false;
  clearTimeout(hideNotice);
  hideNotice = setTimeout(() => (notice.hidden = true), NOTICE);
  return false;
}

// Returns whether it counts. A finger or a button that went down too soon was aimed at something else.
export function give(choice, position, stays, event) {
  const control = event.currentTarget;
  const isPointer = event.detail > 0;
  const at = isPointer ? pressed.at : event.timeStamp;
  const isEcho = isPointer && control.name === last.name && at - last.at < 1000 * rule.double_click;
  const root = control.closest("section");
  if (isEcho || root.matches(".answered")) return false;
  if (at < liveFrom) return refuse();
  last = { name: control.name, at };
  notice.hidden = true;
  // Only where a slider ends up matters, so a slow connection need not carry each step.
  if (control.type === "range" && waiting.at(-1)?.choice === choice) waiting.pop();
  const text = choice === "typed" ? root.querySelector(".entry > *").value : "";
  waiting.push({ choice, position, stays, text, now: performance.now() });
  if (!stays) {
    control.classList.add("taken");
    close(root);
  }
  rule.keep(waiting);
  onAnswer();
  return true;
}

export const stillWaiting = () => waiting;

export function close(root) {
  root.classList.add("answered");
  for (const box of root.querySelectorAll(".entry > *")) box.readOnly = true;
}

// Call it as a new screen goes up, and call what it returns once the screen can be seen.
export function settle(root) {
  const controls = root.querySelectorAll("button, [type=range]");
  const mark = (isSettling) => {
    root.classList.toggle("settling", isSettling);
    for (const control of controls) control.ariaDisabled = isSettling ? "true" : null;
  };
  if (waiting.splice(0).length) refuse();
  liveFrom = Infinity;
  mark(true);
  return () => {
    liveFrom = performance.now() + 1000 * rule.settling;
    setTimeout(() => mark(false), 1000 * rule.settling + 5);
  };
}

// Whether an answer to this screen was given before it arrived. One that it rules out is refused.
export function isAnswered(screen) {
  const isIdle = (button) => button.name === waiting[0]?.choice && button.disabled;
  if (screen.buttons.some(isIdle)) {
    waiting.length = 0;
    rule.keep(waiting);
    refuse();
  }
  return waiting.length > 0;
}

// The next answer, or else what `end` gives, if that comes first.
export async function nextAnswer(end) {
  const ending = waiting.length || (await Promise.race([new Promise((done) => (onAnswer = done)), end]));
  return waiting.shift() ?? ending;
}

// A control must not be replaced under a finger, or before its click has come.
export async function released() {
  while (pressed.isDown) await new Promise((done) => (onRelease = done));
}

function release() {
  const press = pressed;
  setTimeout(() => {
    press.isDown = false;
    onRelease();
  }, 60);
}

addEventListener("pointerdown", (press) => (pressed = { at: press.timeStamp, isDown: press.button === 0 }));
addEventListener("pointermove", (move) => pressed.isDown && !pressed.isKey && !move.buttons && release());
// Space clicks a button only as it comes up again.
addEventListener("keydown", (key) => key.key === " " && (pressed = { ...pressed, isDown: true, isKey: true }));
addEventListener("keyup", (key) => key.key === " " && release());
for (const name of ["pointerup", "pointercancel", "blur"]) addEventListener(name, release);
