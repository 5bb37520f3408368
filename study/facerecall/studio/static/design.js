// The settings, in the order in which they matter, with the questions and the wording.

import { make } from "./elements.js";
import { factors } from "./factors.js";
import { edit, remarks, setting } from "./fields.js";
import { overview, plan } from "./outline.js";
import { act, hooks, now } from "./session.js";
import { ask, button, card, dialog, heading, hint, labelled, link, nextStep, row, select, toast, words } from "./widgets.js";

const SECTIONS = {
  "": "The whole study", engine: "The search", controls: "What a witness can do", procedure: "A participant's session", timing: "Times", memory: "Participants' own lineups",
  judging: "Judges", exclusions: "Who is left out", display: "Display", simulation: "Simulated people, in a pilot", online: "In a browser",
};
const TABS = { main: "Main settings", conditions: "Conditions", questions: "Questions", wording: "Consent and wording", plan: "Plan and power", all: "All settings" };
const ASKING = { "procedure.questions_before": "Ask participants first", "procedure.questions_each": "Ask after each composite", "procedure.questions_after": "Ask participants last", "judging.questions_before": "Ask judges first", "judging.questions": "Ask judges last" };
const SHEETS = {
  participant_consent: ["Participants' consent", "procedure.consent", "Ask participants in the lab too"],
  judge_consent: ["Judges' consent", "judging.consent", "Ask judges in the lab too"],
  debrief: ["Debriefing", "procedure.debrief", "Show the debriefing"],
};
const ANSWERS = [["text", "Typed text"], ["choices", "One of several choices"], ["number", "A whole number"]];
let search = "";

const sectionOf = (name) => name.split(".").slice(0, -1).join(".");
const titleOf = (section) => SECTIONS[section] ?? section.split(".").slice(1).map(words).join(": ");

function tabOf(name, data) {
  if (data.main.includes(name)) return "main";
  if (/^(between|within|by_target|between_judges)\b/.test(name)) return "conditions";
  if (name.startsWith("questions.") || name in ASKING) return "questions";
  if (name.slice(5) in data.texts && name.startsWith("text.")) return "wording";
  return data.fields.some((field) => field.name === name) ? "all" : "";
}

// A problem that comes with a factor is about that factor, whichever setting it names.
export const shows = ({ setting: name }, data) => Boolean(name && tabOf(name, data) && tabOf(name, data) === currentTab());
const currentTab = () => (location.hash.split("/")[1] in TABS ? location.hash.split("/")[1] : "main");

function varied(field, data) {
  const sets = ([, changes]) => field.name in changes;
  const factor = data.factors.find(({ levels }) => levels.some(sets));
  if (!factor) return field;
  if (factor.levels.every(sets)) return { ...field, instead: link(`Set by the factor \u201c${factor.name}\u201d`, "#design/conditions") };
  return { ...field, help: `${field.help} Some levels of the factor \u201c${factor.name}\u201d have their own.` };
}

function main(data) {
  const fields = data.main.map((name) => data.fields.find((field) => field.name === name)).filter(Boolean);
  return card("", fields.map((field) => setting(varied(field, data))));
}

function all(data) {
  return [...new Set(data.fields.map(({ name }) => sectionOf(name)))].map((section) => {
    const fields = data.fields.filter(({ name }) => sectionOf(name) === section);
    const open = now.verdict?.problems.some(({ setting: name }) => name === section || fields.some((field) => field.name === name));
    return make("details", { className: "card", id: `section ${section}`, open }, make("summary", {}, titleOf(section)), remarks((name) => name === section), fields.map((field) => setting(varied(field, data))));
  });
}

function question(name, own) {
  const field = (key, more) => setting({ name: `questions.${name}.${key}`, value: own[key], kind: "string", ...more }, ["questions", name, key]);
  const kind = own.number ? "number" : own.choices.length ? "choices" : "text";
  const limit = (key, label) => field(key, { kind: "integer", label, mayBeEmpty: true });
  // A choice that is reworded, while the others stay as they are, goes on excluding.
  const followExcludes = (choices) => {
    const changed = own.choices.filter((each, at) => each !== choices[at]);
    const isRewording = choices.length === own.choices.length && changed.length === 1;
    const reworded = (each) => (isRewording ? choices[own.choices.indexOf(each)] : each);
    return own.excludes.length ? [[["questions", name, "excludes"], own.excludes.map(reworded)]] : [];
  };
  const canExclude = own.excludes.length > 0 || own.excludes_below !== null || own.excludes_above !== null;
  const setKind = (to) => edit(Object.entries({ number: null, choices: null, excludes: null, excludes_below: null, excludes_above: null, ...{ number: { number: [0, 100] }, choices: { choices: ["Yes", "No"] } }[to] }).map(([key, value]) => [["questions", name, key], value]));
  const remove = async () => (await ask(`Remove the question \u201c${name}\u201d?`, [own.text], "Remove it")) && act("design/remove_question", { name });
  return make(
    "details",
    { className: "card", id: `question ${name}` },
    make("summary", {}, `${words(name)}: `, make("span", { className: "hint", dir: "auto" }, own.text)),
    field("text", { label: "The question" }),
    make("div", { className: "setting" }, make("div", {}, make("label", { htmlFor: `kind ${name}` }, "The answer is")), make("div", {}, select(ANSWERS, kind, setKind, { id: `kind ${name}` }))),
    kind === "choices" && [field("choices", { kind: "array", alsoChanges: followExcludes }), field("excludes", { kind: "array", options: own.choices, label: "Answers that exclude the person" })],
    kind === "number" && [
      field("number", { kind: "array", label: "The least and the most", value: own.number.map(String) }),
      limit("excludes_below", "Exclude the person below"),
      limit("excludes_above", "Exclude the person above"),
    ],
    canExclude
      ? hint("It must be answered. If it is asked before any task, whoever it excludes is sent away at once.")
      : field("required", { kind: "boolean", label: "It must be answered" }),
    remarks((place) => place === `questions.${name}`),
    row(button("Remove this question", remove, { id: `remove ${name}` })),
  );
}

function questions(data) {
  async function add() {
    const [name, text] = [make("input", { required: true, pattern: "[A-Za-z0-9_ ]{1,40}" }), make("input", { required: true })];
    if (!(await dialog("Add a question", [labelled("A short name for the tables, such as eyesight", name), labelled("The question", text)], "Add it"))) return;
    const key = name.value.trim().toLowerCase().replaceAll(" ", "_");
    if (key in data.questions) return toast([`There is a question called \u201c${key}\u201d already. Choose another name.`]);
    await edit([[["questions", key], { text: text.value }]]);
    document.getElementById(`question ${key}`)?.setAttribute("open", "");
  }
  const when = data.fields.filter(({ name }) => name in ASKING).map((field) => setting({ ...field, label: ASKING[field.name], help: "" }));
  return [card("When each is asked", when), ...Object.entries(data.questions).map(([name, own]) => question(name, own)), row(button("Add a question\u2026", add))];
}

function wording(data) {
  const text = (name, more) => setting({ name: `text.${name}`, kind: "string", value: data.texts[name], rows: Math.min(12, data.texts[name].split("\n").length + Math.floor(data.texts[name].length / 110)), ...more }, ["text", name]);
  function sheet(name) {
    const [label, switched, shown] = SHEETS[name];
    return [text(name, { label, rows: 8 }), setting({ ...varied(data.fields.find((field) => field.name === switched), data), label: shown })];
  }
  const box = make("input", { type: "search", id: "search wording", defaultValue: search, ariaLabel: "Search the wording", placeholder: "Search for words on a screen" });
  box.oninput = () => {
    search = box.value;
    hooks.redraw();
  };
  const others = Object.keys(data.texts).filter((name) => !(name in data.sheets) && `${words(name)} ${data.texts[name]}`.toLowerCase().includes(search.toLowerCase()));
  return [
    card("What your ethics committee approves", Object.keys(data.sheets).flatMap(sheet)),
    card("Every other text", hint("Words in {braces} are filled in when the screen is shown."), box, others.length ? others.map((name) => text(name)) : hint("No text has those words.")),
  ];
}

export function render(data) {
  const current = currentTab();
  const tabs = Object.entries(TABS).map(([name, title]) => {
    const count = now.verdict?.problems.filter((each) => each.setting && tabOf(each.setting, data) === name).length;
    return make("a", { href: `#design/${name}`, id: `tab ${name}`, ariaCurrent: name === current ? "true" : null }, title, count > 0 && make("b", {}, count));
  });
  return [
    heading("Design", "Each change is saved in study.toml as soon as you leave its box."),
    ...overview(data),
    make("div", { className: "tabs", role: "navigation", ariaLabel: "Parts of the design" }, tabs),
    ...[{ main, conditions: factors, questions, wording, plan, all }[current](data)].flat(),
    nextStep("Try it", "try"),
  ];
}
