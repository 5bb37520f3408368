// Factors as tables: a row for each level, and a column for each setting that differs.

import { make } from "./elements.js";
import { control, edit, labelOf, notSaved, remarks, textBox } from "./fields.js";
import { act } from "./session.js";
import { ask, button, card, dialog, hint, labelled, messages, row, select, table, toast, words } from "./widgets.js";

const KINDS = {
  between: "Between participants: each gets one level",
  within: "Within participants: each gets every level",
  between_judges: "Between judges: each gets one level",
  by_target: "Between targets, by a column of faces.csv",
};
const USUAL = {
  "timing.filler_minutes": "A short delay: minutes of arithmetic",
  "timing.delay_hours": "A long delay: hours until a return visit",
  "timing.exposure_seconds": "How many seconds the target is seen",
  "controls.outer_features": "Whether hair and ears show during the search",
  "engine.faces_per_screen": "How many faces a screen has",
  "procedure.free_description": "Whether the face is described",
  "memory.sequential": "Whether participants' lineups are sequential",
  "judging.sequential": "Whether judges' lineups are sequential",
  "judging.inner_faces": "Whether judges see only inner faces",
  "judging.stretch": "How much composites are stretched",
};

function everyField(data) {
  const texts = Object.entries(data.texts).map(([name, value]) => ({ name: `text.${name}`, kind: "string", rows: 3, value, help: "", varies: Object.keys(KINDS) }));
  return [...data.fields, ...texts];
}

function fullLabel(name) {
  const [section, step] = name.split(".");
  if (!step) return labelOf(name);
  const owner = section === "steps" ? `Step \u201c${step}\u201d` : words(section);
  return `${owner}: ${labelOf(name).toLowerCase()}`;
}

function settingChooser(fields, kind, onchange = () => {}) {
  const fit = fields.filter(({ varies }) => varies.includes(kind));
  const options = (own) => own.map(({ name }) => make("option", { value: name }, USUAL[name] ?? fullLabel(name)));
  const usual = Object.keys(USUAL).flatMap((name) => fit.filter((field) => field.name === name));
  const texts = fit.filter(({ name }) => name.startsWith("text."));
  const others = fit.filter((field) => !usual.includes(field) && !texts.includes(field));
  const groups = Object.entries({ "Often varied": usual, "Other settings": others, "The wording of a screen": texts });
  return make("select", { onchange }, groups.map(([label, own]) => make("optgroup", { label }, options(own))));
}

async function addFactor(data) {
  const fields = everyField(data);
  const name = make("input", { required: true, pattern: "[A-Za-z0-9_ ]{1,40}" });
  const [what, levels] = [make("div"), make("div")];
  const names = [0, 1].map(() => make("input", { required: true, maxLength: 40 }));
  let chooser, values;
  function drawLevels() {
    const field = fields.find((each) => each.name === chooser.value);
    values = [field.value, field.kind === "boolean" ? !field.value : field.options && field.kind !== "array" ? field.options.find((each) => each !== field.value) : field.value];
    const rows = names.map((box, index) => {
      const keep = (value) => (values[index] = value);
      return row(labelled(`Name of level ${index + 1}`, box), labelled(`${labelOf(field.name)} in level ${index + 1}`, control(field, values[index], keep, `new level ${index}`, null, { isLive: true })));
    });
    levels.replaceChildren(hint(field.help), ...rows);
  }
  function drawChooser() {
    what.replaceChildren(labelled("What differs between the levels", (chooser = settingChooser(fields, kind.value, drawLevels))));
    drawLevels();
  }
  const kind = select(data.factor_kinds.map((each) => [each, KINDS[each]]), "", drawChooser);
  drawChooser();
  async function add() {
    const key = name.value.trim().toLowerCase().replaceAll(" ", "_");
    if (data.factors.some((each) => each.name === key)) return [`There is a factor called \u201c${key}\u201d already. Choose another name.`];
    if (names[0].value.trim() === names[1].value.trim()) return ["The two levels have one name. Give each its own."];
    const changes = names.map((box, index) => [[kind.value, key, box.value.trim()], { [chooser.value]: values[index] }]);
    const { refusal } = await act("design/edit", { changes }, () => {});
    return refusal?.problems ?? [];
  }
  // It opens again, with all that was typed, until the factor is added or given up.
  const content = [labelled("Its name, such as delay", name), labelled("It varies", kind), what, levels];
  let problems = [];
  while (await dialog("Add a factor", [...content, messages("problem", problems)], "Add it")) {
    problems = await add();
    if (!problems.length) break;
  }
}

// A level's boxes keep their IDs when it is renamed here, so that typing in the next box goes on.
// The old name keeps that ID too, since the page may be drawn again before it learns the new one.
const rowIds = new Map();

function rowIdOf(key, taken) {
  let id = rowIds.get(key) ?? key;
  while (taken.has(id)) id += "+";
  taken.add(id);
  rowIds.set(key, id);
  return id;
}

function factor({ kind, name, levels }, data) {
  const fields = everyField(data);
  const columns = [...new Set(levels.flatMap(([, changes]) => Object.keys(changes)))];
  const fieldOf = (column) => fields.find((each) => each.name === column);
  const isTaken = (level) => levels.some(([each]) => each === level) && !toast([`There is a level called \u201c${level}\u201d already.`]);
  const takenIds = new Set();
  const rows = levels.map(([level, changes]) => {
    const keyOf = (own) => `level ${name} ${own}`;
    const rowId = rowIdOf(keyOf(level), takenIds);
    let savedName = Promise.resolve(level);
    function rename(typed) {
      if (isTaken(typed)) return;
      rowIds.set(keyOf(typed), rowId);
      savedName = act("design/rename_level", { factor: [kind, name], old: level, new: typed }).then(({ refusal }) => (refusal ? level : typed));
    }
    const cells = columns.map((column) => {
      const [field, id] = [fieldOf(column), `${rowId} ${column}`];
      if (!field) return make("code", {}, JSON.stringify(changes[column]) ?? "");
      const save = async (value, typed) => edit([[[kind, name, await savedName, column], value]], id, typed, `${fullLabel(column)} in ${level}`);
      return make("div", {}, control(field, changes[column] ?? field.value, save, id, `${fullLabel(column)} in ${level}`), notSaved(id));
    });
    const remove = button("Remove", () => edit([[[kind, name, level], null]]), { id: `remove ${rowId}`, ariaLabel: `Remove the level ${level}`, disabled: levels.length < 3 });
    return [textBox(rowId, level, (typed) => rename(typed.trim()), { ariaLabel: `Name of the level ${level}` }), ...cells, remove];
  });
  async function addLevel() {
    const box = make("input", { required: true, maxLength: 40 });
    if ((await dialog("Add a level", labelled("Its name", box), "Add it")) && !isTaken(box.value.trim())) edit([[[kind, name, box.value.trim()], levels.at(-1)[1]]]);
  }
  async function addColumn() {
    const chooser = settingChooser(fields.filter((each) => !columns.includes(each.name)), kind);
    const planting = fields.filter((each) => /^simulation\.(identified|remembered)/.test(each.name)).map((each) => `\u201c${fullLabel(each.name)}\u201d`);
    const note = planting.length > 0 && hint(`To plant an effect for a pilot to find, choose ${planting.join(" or ")}. Then give every level a percentage.`);
    if (await dialog("Vary another setting", [labelled("Setting", chooser), note], "Add it")) edit(levels.map(([level]) => [[kind, name, level, chooser.value], fieldOf(chooser.value).value]));
  }
  const remove = async () => (await ask(`Remove the factor \u201c${name}\u201d?`, ["Its levels go with it."], "Remove it")) && edit([[[kind, name], null]]);
  return card(
    words(name),
    hint(`${KINDS[kind]}.`),
    table(`Levels of ${name}`, ["Level", ...columns.map(fullLabel), "Remove"], rows),
    remarks((place) => place === `${kind}.${name}`),
    row([["Add a level\u2026", addLevel], ["Vary another setting\u2026", addColumn], ["Remove this factor", remove]].map(([text, onclick]) => button(text, onclick, { id: `${text} ${name}` }))),
  );
}

export function factors(data) {
  const none = card("", make("p", {}, "Everyone is in one condition so far. Add a factor to compare two or more, such as a short and a long delay."));
  return [...(data.factors.length ? data.factors.map((each) => factor(each, data)) : [none]), row(button("Add a factor\u2026", () => addFactor(data)))];
}
