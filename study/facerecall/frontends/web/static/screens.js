// Drawing one screen. `answer(choice, position)` is called when something on it is chosen.

import { make } from "./elements.js";
import { stored } from "./line.js";

const GAP = 8;

function picture(address) {
  return make("img", { src: address, alt: "", draggable: false });
}

// The largest equal tiles of the pictures' shape that fit, in centred rows.
function tile(area, count, tallest) {
  const first = area.querySelector("img");
  const aspect = first.naturalWidth / first.naturalHeight;
  let best = { height: 0, columns: 1 };
  for (let rows = 1; rows <= count; rows++) {
    const columns = Math.ceil(count / rows);
    const wide = (area.clientWidth - GAP * (columns + 1)) / columns / aspect;
    const height = Math.floor(Math.min(tallest, wide, (area.clientHeight - GAP * (rows + 1)) / rows));
    if (height > best.height) best = { height, columns };
  }
  const width = Math.floor(best.height * aspect);
  area.style.setProperty("--height", `${best.height}px`);
  area.style.setProperty("--width", `${width}px`);
  area.style.setProperty("--row", `${best.columns * (width + GAP)}px`);
  area.dataset.columns = best.columns;
  // A face alone on the last row would stand out, so seven in three columns go as 2, 3 and 2.
  const isLopsided = count > 2 * best.columns && best.columns > 2 && count % best.columns === 1;
  const indent = isLopsided ? `${(width + GAP) / 2}px` : "";
  Array.from(area.firstChild.children).forEach((child, index) => {
    child.style.marginLeft = index === 0 ? indent : "";
    child.style.marginRight = index === best.columns - 2 ? indent : "";
  });
}

export function fit(root) {
  for (const area of root.querySelectorAll(".tiles")) {
    tile(area, Number(area.dataset.cells), area.dataset.share * innerHeight);
  }
}

function tiles(name, children, cells, share) {
  if (!children.length) return null;
  const area = make("div", { className: `tiles ${name}` }, make("div", {}, children));
  Object.assign(area.dataset, { cells, share });
  return area;
}

function video(encoded) {
  const bytes = Uint8Array.from(atob(encoded), (character) => character.charCodeAt(0));
  const src = URL.createObjectURL(new Blob([bytes]));
  const made = make("video", { src, preload: "auto", playsInline: true, disablePictureInPicture: true });
  // If the sound begins before the picture, the first frame would stand still until its time.
  made.requestVideoFrameCallback?.((_, { mediaTime }) => {
    if (mediaTime > made.currentTime + 0.1) made.currentTime = made.dataset.start = mediaTime;
  });
  return made;
}

// A draft outlasts a reload, and goes when it is handed in.
function entry(screen, root) {
  const draft = `facerecall draft ${location.pathname}`;
  const isLine = screen.entry === "line";
  const box = make(isLine ? "input" : "textarea", { maxLength: 2000, dir: "auto", autocomplete: "off" });
  box.setAttribute("aria-label", screen.text);
  const button = root.querySelector('[name="typed"]');
  box.value = stored(draft)?.token === screen.token ? stored(draft).text : "";
  box.oninput = () => {
    button.disabled = !box.value.trim();
    stored(draft, box.value ? { token: screen.token, text: box.value } : null);
  };
  box.oninput();
  box.addEventListener("keydown", (key) => isLine && key.key === "Enter" && !key.isComposing && button.click());
  root.querySelector(".buttons").addEventListener("click", () => stored(draft, null));
  root.querySelector(".buttons").before(make("div", { className: "entry" }, box));
}

function faces(screen, answer) {
  if (screen.video) return video(screen.video);
  if (screen.kind === "pair") {
    const shown = [screen.reference, ...screen.faces].filter(Boolean);
    return tiles("faces", shown.map(picture), shown.length, 0.6);
  }
  if (screen.kind === "exposure") return tiles("faces", screen.faces.map(picture), 1, 0.8);
  const buttons = screen.faces.map((address, index) => {
    const position = index + 1;
    const mark = screen.marks[position];
    const properties = { className: "face", name: `face ${position}` };
    const button = make("button", properties, picture(address), mark && make("b", {}, mark));
    button.setAttribute("aria-label", mark ? `${position}: ${mark}` : position);
    button.classList.toggle("framed", screen.current ? screen.current === position : Boolean(mark));
    button.onclick = (event) => answer("face", position, event);
    return button;
  });
  const area = tiles("faces", buttons, screen.cells, 0.42);
  area?.addEventListener("keydown", (event) => {
    const columns = Number(area.dataset.columns);
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -columns, ArrowDown: columns }[event.key];
    if (step) buttons[buttons.indexOf(event.target) + step]?.focus();
  });
  return area;
}

function sliders(screen, answer) {
  const rows = screen.sliders.map(({ name, low, high, position }) => {
    const input = make("input", { type: "range", min: 1, max: 11, value: position, name });
    input.setAttribute("aria-label", `${low}, ${high}`);
    input.onchange = () => answer(name, Number(input.value));
    return make("label", {}, make("span", { dir: "auto" }, low), input, make("span", { dir: "auto" }, high));
  });
  return rows.length ? make("div", { className: "sliders" }, rows) : null;
}

function row(name, buttons, answer) {
  const made = buttons.map(({ name, words, disabled, selected }) => {
    const button = make("button", { name, disabled, dir: "auto" }, words);
    if (selected) button.setAttribute("aria-pressed", "true");
    button.onclick = (event) => answer(name, null, event);
    return button;
  });
  // A grid keeps the room for its buttons, so that faces stay put when Stop appears.
  return make("div", { className: `buttons ${name} ${made.length > 10 ? "many" : ""}` }, made);
}

export function draw(screen, answer) {
  const { text, reference, mugshots = [], buttons = [] } = screen;
  const size = screen.step === "filler_task" ? "short" : "";
  const words = make("h1", { tabIndex: -1, dir: "auto", className: size }, text);
  const aside = tiles("", mugshots.map(picture), mugshots.length, 1);
  const middle = screen.faces && [
    reference && screen.kind !== "pair" && tiles("reference", [picture(reference)], 1, 1),
    sliders(screen, answer),
    faces(screen, answer),
    aside && make("aside", { dir: "auto" }, screen.mugshot_heading, aside),
  ];
  const scale = buttons.filter((button) => button.on_scale);
  const root = make(
    "section",
    { className: screen.kind },
    words,
    middle?.some(Boolean) && make("div", { className: "middle" }, middle),
    scale.length > 0 && row("scale", scale, answer),
    row("", buttons.filter((button) => !button.on_scale), answer),
  );
  if (screen.entry) entry(screen, root);
  Object.assign(root.dataset, { step: screen.step ?? "", token: screen.token ?? "" });
  return root;
}
