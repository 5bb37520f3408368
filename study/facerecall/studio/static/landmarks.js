// Dragging the three points by which a face is aligned.

import { make } from "./elements.js";
import { act, pictureAddress } from "./session.js";
import { dialog, hint, image } from "./widgets.js";

const NAMES = ["Outer corner of the eye on the left", "Outer corner of the eye on the right", "Bottom of the chin"];
const GUESS = [[0.38, 0.45], [0.62, 0.45], [0.5, 0.75]];
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export async function correctLandmarks(photograph) {
  const points = structuredClone(photograph.points ?? GUESS);
  const picture = Object.assign(image(pictureAddress(photograph.path, { large: true }), "The photograph"), { loading: "eager" });
  const handles = NAMES.map((name, index) => {
    const handle = make("button", { type: "button", className: "handle", ariaLabel: name, title: name });
    const moveTo = (...shares) => {
      points[index] = shares.map((share) => Math.min(Math.max(share, 0), 1));
      Object.assign(handle.style, { left: `${100 * points[index][0]}%`, top: `${100 * points[index][1]}%` });
    };
    handle.onpointerdown = ({ pointerId }) => handle.setPointerCapture(pointerId);
    handle.onpointermove = ({ pointerId, clientX, clientY }) => {
      const { x, y, width, height } = picture.getBoundingClientRect();
      if (handle.hasPointerCapture(pointerId)) moveTo((clientX - x) / width, (clientY - y) / height);
    };
    handle.onkeydown = (key) => {
      if (!ARROWS[key.key]) return;
      key.preventDefault();
      moveTo(...points[index].map((share, axis) => share + ARROWS[key.key][axis] * (key.shiftKey ? 0.02 : 0.002)));
    };
    moveTo(...points[index]);
    return handle;
  });
  const how = hint("Drag the rings onto the outer corner of each eye, and the bottom of the chin. The arrow keys move a ring too.");
  if (!(await dialog("Correct the landmarks", [how, make("div", { className: "marked" }, picture, handles)], "Save"))) return false;
  return !(await act("faces/mark", { photograph: photograph.path, points })).refusal;
}
