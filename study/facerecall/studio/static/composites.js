// Pictures that were made elsewhere, and whose each is.

import { make } from "./elements.js";
import { act, isBusy, isMade, pictureAddress } from "./session.js";
import { dropZone } from "./uploading.js";
import { button, hint, image, plural, primary, row, select, table } from "./widgets.js";

const typed = new Map();

// A file such as "anna_sketch.png" is most likely of the target "anna".
function guessed(file, names) {
  const parts = file.toLowerCase().split(/[^\p{L}\p{N}]+/u);
  return names.find((name) => name.toLowerCase().split(/[^\p{L}\p{N}]+/u).every((part) => parts.includes(part))) ?? "";
}

const namesIn = (data) => (isMade() ? data.chosen : data.candidates.map(({ name }) => name));

function asShown(data) {
  return data.waiting_composites.map((each) => {
    const folder = each.image.includes("/") ? each.image.split("/")[0] : "";
    return { ...each, target: each.target || guessed(each.image, namesIn(data)), condition: each.condition || folder, ...typed.get(each.image) };
  });
}

// It gives any refusal.
export const saveComposites = async (data) => data.waiting_composites.length > 0 && (await act("targets/list_composites", { rows: asShown(data) })).refusal;

function waiting(data) {
  const names = namesIn(data);
  const cells = asShown(data).map((own) => {
    const keep = (column, value) => typed.set(own.image, { ...typed.get(own.image), [column]: value });
    const more = (column) => ({ id: `${column} ${own.image}`, ariaLabel: `The ${column} of ${own.image}` });
    const box = (column) => make("input", { ...more(column), defaultValue: own[column], oninput: ({ target }) => keep(column, target.value) });
    const target = names.length ? select([...new Set(["", own.target, ...names])], own.target, (name) => keep("target", name), more("target")) : box("target");
    return [image(pictureAddress(`composites/${own.image}`, { waiting: true })), own.image, target, box("condition")];
  });
  const remove = button("Remove them", () => act("targets/list_composites", { rows: [] }), { disabled: isBusy() });
  return [
    table("New composites", ["Picture", "File", "Target", "Condition, such as the system that made it"], cells),
    row(primary(isMade() ? "Add these composites" : "Save this list", () => saveComposites(data), { disabled: isBusy() }), remove),
  ];
}

export function composites(data) {
  const own = (data.composites ?? []).map(({ path, target, condition }) => make("figure", {}, image(pictureAddress(path)), make("figcaption", { dir: "auto" }, `${target}, ${condition}`)));
  const isWaiting = data.waiting_composites.length > 0;
  if (!isWaiting) typed.clear();
  return make(
    "details",
    { className: "card", id: "composites", open: !data.has_participants || isWaiting },
    make("summary", {}, `Composites from elsewhere${own.length ? `: ${plural(own.length, "picture")}` : ""}`),
    hint("Sketches, or composites from another system, can be judged as a condition of their own."),
    own.length > 0 && make("div", { className: "tiles picker", tabIndex: 0, role: "group", ariaLabel: "The study's composites" }, own),
    isWaiting && waiting(data),
    dropZone("composites", "Drop the pictures here."),
  );
}
