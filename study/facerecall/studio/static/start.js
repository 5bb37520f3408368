// Choosing the study's question, and giving it photographs.

import { make } from "./elements.js";
import { act, isBusy, isMade, now } from "./session.js";
import { dropZone } from "./uploading.js";
import { ask, atEnter, button, card, heading, hint, labelled, nextStep, plural, primary, row, toggle } from "./widgets.js";

let typedFolder = "";

function templates(data) {
  const choices = data.templates.map(({ name, question, summary, people }) =>
    toggle(
      name === data.template,
      { className: "choice", id: `template ${name}`, disabled: isBusy(), onclick: () => act("start/choose", { template: name }) },
      make("strong", {}, question),
      make("span", {}, summary),
      make("small", {}, `\u201c${name}\u201d. It needs photographs of about ${people} people.`),
    ),
  );
  return card("1. What do you want to find out?", make("div", { className: "choices" }, choices));
}

async function discard() {
  if (await ask("Start again?", ["The copies here and your corrections to them are removed. Your own photographs are not touched."], "Remove the copies")) act("start/discard");
}

function photographs({ waiting, template }) {
  const begin = (more) => act("start/begin", more);
  const disabled = isBusy() || !template;
  const folder = make("input", { id: "folder", value: typedFolder, defaultValue: typedFolder, oninput: () => (typedFolder = folder.value) });
  atEnter(folder, () => folder.value && begin({ folder: folder.value }));
  const count = (kind) => waiting[kind] > 0 && make("p", { className: "count" }, `${plural(waiting[kind], "photograph")} added.`);
  const own = make(
    "div",
    {},
    make("h3", {}, "Your own"),
    dropZone("photographs", "Drop a folder of photographs here. Each should show one face, from the front.", () => document.getElementById("use photographs").scrollIntoView({ block: "center" })),
    count("photographs"),
    row(primary("Use these photographs", () => begin({}), { id: "use photographs", disabled: disabled || !waiting.photographs }), waiting.photographs + waiting.targets > 0 && button("Start again", discard, { disabled: isBusy() })),
    make("details", { id: "typed folder" }, make("summary", {}, "Or type the folder's path"), row(labelled("Folder", folder), button("Use this folder", () => folder.value && begin({ folder: folder.value }), { disabled }))),
    make(
      "details",
      { id: "target faces", open: waiting.targets > 0 },
      make("summary", {}, "My targets are in another folder"),
      hint("For a naming study, these are people whom your judges know. Add them before you go on. The other photographs then only teach the computer to draw faces."),
      dropZone("targets", "Drop the targets' photographs here."),
      count("targets"),
    ),
  );
  const ready = (bundled, name, summary) => make("button", { type: "button", className: "choice", id: bundled, disabled, onclick: () => begin({ bundled }) }, make("strong", {}, name), make("span", {}, summary));
  const sets = make(
    "div",
    { className: "sets" },
    make("h3", {}, "Or a ready set"),
    ready("london", "The London set", "102 people in colour. It is downloaded the first time."),
    ready("orl", "The ORL set", "40 people in small grey photographs. It is enough to look around, but not for a real study."),
  );
  return card("2. Which photographs?", !template && hint("Choose a question first."), make("div", { className: "sources" }, own, sets));
}

export function render(data) {
  if (isMade()) {
    return [heading("Start", "This study has been made."), card(data.question, make("p", {}, "Its files are in ", make("code", {}, now.state.folder), "."), hint("To make another study, start the studio with the name of a new folder."), nextStep("Faces", "faces"))];
  }
  const isSorting = now.state.stage === "sorting";
  const rest = isSorting ? card("2. Which photographs?", make("p", {}, "You have chosen them."), row(button("Start again", discard, { disabled: isBusy() })), nextStep("Faces", "faces")) : photographs(data);
  return [heading("Start a study", "Choose the question that it asks, and give it photographs. You can change the details later."), templates(data), rest];
}
