// Every photograph, grouped by person.

import { make } from "./elements.js";
import { correctLandmarks } from "./landmarks.js";
import { act, hooks, isBusy, isMade, pictureAddress } from "./session.js";
import { dropZone } from "./uploading.js";
import { button, byName, capital, card, dialog, heading, hint, image, labelled, messages, nextStep, plural, row, select, tag, toggle } from "./widgets.js";

const PAGE = 100;
const FILTERS = {
  all: ["Every box", () => true],
  sexless: ["No sex given", (person) => !person.attributes.sex && person.photographs.some((each) => each.is_used)],
  unused: ["With a photograph that is left out", (person) => person.photographs.some((each) => each.reason) || person.role === "unused"],
  cast: ["Targets and fillers", (person) => person.is_cast],
};
const chosen = new Set();
const view = { search: "", filter: "all", most: PAGE };

function show(changes) {
  Object.assign(view, { most: PAGE }, changes);
  hooks.redraw();
}

function choose(photographs, isOn) {
  for (const { path } of photographs) chosen[isOn ? "add" : "delete"](path);
  hooks.redraw();
}

async function change(action, more) {
  const { refusal } = await act(`faces/${action}`, { photographs: [...chosen], ...more });
  if (!refusal) chosen.clear();
  hooks.redraw();
}

function suggesting(id, values, more) {
  const input = make("input", { autocomplete: "off", ...more });
  input.setAttribute("list", id);
  return [input, make("datalist", { id }, [...new Set(values)].map((value) => make("option", { value })))];
}

async function regroup(people, owners) {
  const kept = owners.find((person) => person.is_cast) ?? owners.toSorted((a, b) => b.photographs.length - a.photographs.length)[0];
  const [name, names] = suggesting("names", people.map((person) => person.name), { required: true, value: owners.length > 1 ? kept.name : "" });
  const how = "Give one name to merge people. Give a new name to split these photographs off, or to rename someone.";
  if (await dialog(`Who is in ${chosen.size > 1 ? `these ${chosen.size} photographs` : "this photograph"}?`, [labelled("Name", name), names, hint(how)], "Save")) change("move", { person: name.value });
}

async function describe(people, owners) {
  const known = people.flatMap((person) => Object.entries(person.attributes));
  const [column, columns] = suggesting("columns", ["sex", "age", "ethnicity", "glasses", "kind", ...known.map(([name]) => name)], { required: true });
  const [value, values] = suggesting("values", known.map(([, own]) => own));
  const how = "Fillers are matched to their target on every attribute, such as age or ethnicity. Leave the value empty to clear it. The attribute \u201ckind\u201d belongs to the photograph, as in neutral or smiling.";
  if (await dialog(`Describe ${plural(owners.length, "person", "people")}`, [labelled("Attribute", column), columns, labelled("Value", value), values, hint(how)], "Save")) change("describe", { column: column.value, value: value.value });
}

function tools(data, matching) {
  const owners = data.people.filter((person) => person.photographs.some(({ path }) => chosen.has(path)));
  const picked = owners.flatMap((person) => person.photographs).filter(({ path }) => chosen.has(path));
  const tool = (text, onclick, isFit = true) => button(text, onclick, { disabled: !picked.length || !isFit || isBusy() });
  const search = make("input", { type: "search", id: "search", defaultValue: view.search, placeholder: "Name, file or attribute", ariaLabel: "Search", oninput: () => show({ search: search.value }) });
  const filters = Object.entries(FILTERS).map(([name, [text, test]]) => [name, `${text} (${data.people.filter(test).length})`]);
  const uses = !isMade() ? [["Use", ""]] : [data.trains && ["Use for training", "training"], data.needs_lineups && ["Use as a filler", "filler"]].filter(Boolean);
  return make(
    "div",
    { className: "tools" },
    row(
      search,
      select(filters, view.filter, (filter) => show({ filter }), { id: "filter", ariaLabel: "Show" }),
      button(`Select all ${matching.length}`, () => choose(matching.flatMap((person) => person.photographs), true), { id: "all" }),
      button("Select none", () => choose(picked, false), { disabled: !picked.length }),
      make("span", { className: "hint selected", role: "status" }, picked.length ? `${plural(picked.length, "photograph")} selected` : "Click to select."),
    ),
    row(
      ["Female", "Male"].map((sex) => tool(sex, () => change("describe", { column: "sex", value: sex.toLowerCase() }))),
      tool("Other attribute\u2026", () => describe(data.people, owners)),
      tool("Merge or split\u2026", () => regroup(data.people, owners)),
      tool("Landmarks\u2026", () => correctLandmarks(picked[0]).then((isSaved) => isSaved && choose(picked, false)), picked.length === 1),
      uses.map(([text, role]) => tool(text, () => change("use", { role }))),
      tool("Leave out", () => change("use", { role: "unused" })),
    ),
  );
}

function person({ name, role, is_usable, attributes, photographs }, needsSex) {
  const count = photographs.filter(({ path }) => chosen.has(path)).length;
  const box = make("input", { type: "checkbox", id: `person ${name}`, checked: count === photographs.length, onchange: () => choose(photographs, box.checked) });
  box.indeterminate = count > 0 && count < photographs.length;
  const file = (each) => each.path.split("/").slice(1).join("/");
  const tiles = photographs.map((each) => {
    const more = { className: `tile ${each.is_used ? "" : "unused"}`, id: `photograph ${each.path}`, title: file(each), onclick: () => choose([each], !chosen.has(each.path)) };
    const picture = image(pictureAddress(each.path), `${file(each)}${each.is_used ? "" : ", not used"}`);
    picture.onerror = () => picture.replaceWith(make("span", { className: "unreadable" }, picture.alt));
    return toggle(chosen.has(each.path), more, picture, make("small", {}, each.is_used ? each.kind : "not used"));
  });
  return make(
    "li",
    {},
    make("label", { className: "tick", dir: "auto" }, box, make("b", {}, name), role && tag(role, role)),
    make("div", { className: "tiles" }, tiles),
    make("p", { className: "hint" }, needsSex && is_usable && !attributes.sex && tag("no sex", "doubt"), " ", Object.entries(attributes).map(([column, value]) => (["yes", "no"].includes(value) ? `${column.replaceAll("_", " ")}: ${value}` : value)).join(" \u00b7 ")),
    messages("note", photographs.filter((each) => each.reason).map((each) => `${file(each)}: ${each.reason}`), 2),
  );
}

function doubts({ pairs, pairs_in_all }) {
  if (!pairs.length) return null;
  const items = pairs.map(([one, other]) => {
    const answer = (text, are_one) => button(text, () => act("faces/settle", { one: one.person, other: other.person, are_one }), { id: `${text} ${one.path} ${other.path}`, disabled: isBusy() });
    const figures = [one, other].map((each) => make("figure", {}, image(pictureAddress(each.path, { large: true })), make("figcaption", { dir: "auto" }, each.person)));
    return make("li", { role: "listitem", ariaLabel: `${one.person} and ${other.person}` }, make("div", { className: "tiles" }, figures), row(answer("One person", true), answer("Two people", false)));
  });
  const why = `${capital(plural(pairs_in_all, "pair"))} ${pairs_in_all > 1 ? "look" : "looks"} alike. Until you say, one of each pair is left out, so that nobody can have two parts.`;
  return card("Is this one person?", hint(why), make("ul", { className: "pairs" }, items));
}

export function render(data) {
  const people = data.people.toSorted((a, b) => b.is_usable - a.is_usable || byName(a, b));
  const all = new Set(people.flatMap((each) => each.photographs.map(({ path }) => path)));
  for (const path of chosen) if (!all.has(path)) chosen.delete(path);
  const terms = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  const fits = (each, term) => [each.role, ...Object.values(each.attributes)].some((value) => value.startsWith(term)) || [each.name, ...each.photographs.map(({ path }) => path.slice(path.indexOf("/")))].join(" ").toLowerCase().includes(term);
  const matching = people.filter((each) => FILTERS[view.filter][1](each) && terms.every((term) => fits(each, term)));
  const sexless = people.filter(FILTERS.sexless[1]).length;
  const next = nextStep("Targets and lineups", "targets");
  if (!people.length) return [heading("Faces", "A ready set needs no sorting out."), next];
  const advice = `${plural(sexless, "person has", "people have")} no sex given, so a lineup could mix sexes. Select the women and click Female. Then show \u201cNo sex given\u201d, select all, and click Male. Lineups are fairer still if you give age and ethnicity, under \u201cOther attribute\u201d.`;
  const refused = people.flatMap((each) => each.photographs).filter((each) => each.reason).length;
  const why = refused > 0 && view.filter !== "unused" && make("div", { className: "message note" }, row(make("span", {}, `${capital(plural(refused, "photograph is", "photographs are"))} left out.`), button("See why", () => show({ filter: "unused" }))));
  return [
    heading("Faces", `${plural(all.size, "photograph")} of ${plural(people.filter((each) => each.is_usable).length, "person", "people")}. Check that each box holds one person, and that nobody is in two boxes.`),
    doubts(data),
    why,
    sexless > 0 && data.needs_lineups && messages("note", [advice]),
    tools(data, matching),
    matching.length ? make("ul", { className: "people" }, matching.slice(0, view.most).map((each) => person(each, data.needs_lineups))) : hint("Nobody fits that."),
    matching.length > view.most && row(button(`Show more (${matching.length - view.most} left)`, () => show({ most: view.most + PAGE }), { id: "more" })),
    data.left_out.length > 0 && card("Left out when the study was made", messages("note", data.left_out)),
    make("details", { id: "add", className: "card" }, make("summary", {}, "Add more photographs"), isMade() && hint("They are not used until you select them and give them a part."), dropZone("photographs", "Drop photographs here.", () => act("faces/add"))),
    next,
  ];
}
