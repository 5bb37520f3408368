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

function waiting(data) {
  const names = isMade() ? data.chosen : data.candidates.map(({ name }) => name);
  const rows = data.waiting_composites.map((each) => {
    const folder = each.image.includes("/") ? each.image.split("/")[0] : "";
    if (!typed.has(each.image)) typed.set(each.image, { ...each, target: each.target || guessed(each.image, names), condition: each.condition || folder });
    return typed.get(each.image);
  });
  const cells = rows.map((own) => {
    const more = (column) => ({ id: `${column} ${own.image}`, ariaLabel: `The ${column} of ${own.image}` });
    const box = (column) => make("input", { ...more(column), defaultValue: own[column], oninput: ({ target }) => (own[column] = target.value) });
    const target = names.length ? select([...new Set(["", own.target, ...names])], own.target, (name) => (own.target = name), more("target")) : box("target");
    return [image(pictureAddress(`composites/${own.image}`, { waiting: true })), own.image, target, box("condition")];
  });
  const send = (sent) => act("targets/list_composites", { rows: sent }).then(({ refusal }) => refusal || typed.clear());
  return [
    table("New composites", ["Picture", "File", "Target", "Condition, such as the system that made it"], cells),
    row(primary(isMade() ? "Add these composites" : "Save this list", () => send(rows), { disabled: isBusy() }), button("Remove them", () => send([]), { disabled: isBusy() })),
  ];
}

export function composites(data) {
  const own = (data.composites ?? []).map(({ path, target, condition }) => make("figure", {}, image(pictureAddress(path)), make("figcaption", { dir: "auto" }, `${target}, ${condition}`)));
  const isWaiting = data.waiting_composites.length > 0;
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
