// Changing a face by hand: sliders that it follows while they are dragged, and places on it.

import { give } from "./answering.js";
import { post } from "./connection.js";
import { make } from "./elements.js";

const PATIENCE = 3000;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
let token = 0;
let cursor = null;

// The server may be a screen ahead of the page, which is not redrawn under a held slider.
export function useToken(current) {
  token = current;
}

// One picture is asked for at a time, and a lost one is not asked for again: nothing depends on it.
// The face that the screen came with needs no asking, so letting go where one began restores it.
function follower(input, screen) {
  const known = new Map([[`${screen.token} ${input.value}`, screen.reference]]);
  let isBusy = false;
  return async function follow() {
    const face = input.closest("section")?.querySelector(".reference img");
    const position = Number(input.value);
    const key = `${token} ${position}`;
    if (!input.isConnected || (isBusy && !known.has(key))) return;
    if (!known.has(key)) {
      isBusy = true;
      const reply = post("preview", { token, slider: input.name, position }, { signal: AbortSignal.timeout(PATIENCE) });
      known.set(key, await reply.then((each) => each.json()).then(({ preview }) => preview, () => null));
      isBusy = false;
    }
    if (known.get(key)) face.src = known.get(key);
    if (Number(input.value) !== position) follow();
  };
}

export function sliders(screen) {
  const rows = screen.sliders.map(({ name, low, high, position, ends }) => {
    const input = make("input", { type: "range", min: 1, max: 11, value: position, name });
    input.setAttribute("aria-label", `${low}, ${high}`);
    const follow = (input.oninput = follower(input, screen));
    input.onchange = (event) => {
      if (give(name, Number(input.value), true, event)) return (position = input.value);
      input.value = position;
      follow();
    };
    const [left, right] = [low, high].map((words, end) =>
      make("span", { dir: "auto" }, ends.length ? make("img", { src: ends[end], alt: "", draggable: false }) : words),
    );
    return make("label", { className: ends.length ? "pictured" : "" }, left, input, right);
  });
  return rows.length ? make("div", { className: "sliders" }, rows) : null;
}

// With a keyboard, the arrows move a cross over the picture, and Enter clicks there.
export function canvas(picture, { places: [columns, rows], text }) {
  const cross = make("i", {}, "+");
  const button = make("button", { className: "canvas", name: "place" }, picture, cross);
  button.setAttribute("aria-label", text);
  const moveTo = (...shares) => {
    cursor = shares.map((share) => Math.min(Math.max(share, 0), 0.999));
    Object.assign(cross.style, { left: `${100 * cursor[0]}%`, top: `${100 * cursor[1]}%` });
  };
  moveTo(...(cursor ?? [0.5, 0.6]));
  button.onkeydown = (key) => {
    if (!ARROWS[key.key]) return;
    key.preventDefault();
    key.stopPropagation();
    moveTo(...cursor.map((share, axis) => share + 0.01 * ARROWS[key.key][axis]));
  };
  button.onclick = (click) => {
    const { x, y, width, height } = picture.getBoundingClientRect();
    if (click.detail) moveTo((click.clientX - x) / width, (click.clientY - y) / height);
    const place = Math.floor(cursor[1] * rows) * columns + Math.floor(cursor[0] * columns) + 1;
    if (give("place", place, true, click)) button.classList.add("placing");
  };
  return button;
}
