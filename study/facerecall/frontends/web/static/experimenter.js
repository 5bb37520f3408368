// The experimenter's page. It asks for the study's state every few seconds.

import { make } from "./elements.js";

const DOORS = {
  open: ["Open", "Open: anyone with a link can begin."],
  paused: ["Pause", "Paused: nobody new can begin. Those who have begun can finish."],
  closed: ["Close", "Closed: nobody can begin or come back. Those on a screen now can finish."],
};
const main = document.querySelector("main");
const shown = new Map();
let latest = {};

const link = (address) => make("code", {}, address);
const bar = (value, max) => make("span", {}, make("progress", { value, max, ariaHidden: "true" }), ` ${value} of ${max}`);

// On a phone each row is a block, and each cell has its heading beside it.
function table(headings, rows) {
  const cell = (content, column) => {
    const made = make("td", {}, content);
    made.dataset.heading = headings[column];
    return made;
  };
  const top = make("tr", {}, headings.map((heading) => make("th", {}, heading)));
  return make("div", { className: "table", tabIndex: 0 }, make("table", {}, top, rows.map((cells) => make("tr", {}, cells.map(cell)))));
}

function progress(state) {
  const running = state.participants.filter((each) => each.state === "running").length;
  const judges = bar(state.judges_finished, state.judges_finished + state.judges_needed);
  return [
    table(["", "Finished", "Running now"], [
      state.has_participants && ["Participants", bar(state.participants_finished, state.participants_finished + state.participants_needed), running],
      state.has_judges && [state.has_composites ? "Judges, for the composites so far" : "Judges", judges, state.judges_running],
    ].filter(Boolean)),
    state.waiting > 0 && make("p", {}, `Composites that wait until their set is whole: ${state.waiting}.`),
  ];
}

async function setDoor(door) {
  const due = door === "closed" && latest.due_back;
  const warning = `${due} ${due === 1 ? "person is" : "people are"} due back, and cannot return while the study is closed. Pause stops only newcomers.\n\nClose all the same?`;
  if (due && !confirm(warning)) return;
  const failed = document.querySelector("#failed");
  failed.textContent = `"${DOORS[door][0]}" did not work, since the server did not confirm it. Check that it is running, and click again.`;
  failed.hidden = await look(door);
}

function door({ title, door, is_try_out }) {
  const buttons = Object.entries(DOORS).map(([name, [words]]) =>
    make("button", { disabled: name === door, onclick: () => setDoor(name) }, words));
  return [
    is_try_out && make("p", { className: "paused" }, "Try-out: nothing here is counted. Give these links to no real participant."),
    make("h1", {}, title),
    make("p", { className: door }, DOORS[door][1]),
    make("p", {}, buttons),
  ];
}

function judging({ judge_link, qr, shared_judge_link }) {
  const code = make("a", { href: qr, download: "judges.png" }, qr && make("img", { src: qr, alt: "QR code", className: "qr" }));
  return [
    make("h2", {}, "Links for judges"),
    make("p", {}, "On their own devices, or from Prolific or SONA: ", link(judge_link)),
    qr && code,
    qr && make("p", {}, "Click the code to save it for a slide. Do not show this page itself to judges."),
    !qr && make("p", {}, "Only this computer can open these links. For phones, start the server again and let other devices in. The command's option for that is --host 0.0.0.0."),
    make("p", {}, "On a shared computer, one person after another: ", link(shared_judge_link)),
  ];
}

function people({ people }) {
  const style = { day: "numeric", month: "short", hour: "numeric", minute: "2-digit" };
  const columns = Object.entries({
    ID: (each) => each.id,
    Role: (each) => each.role,
    Condition: (each) => each.condition,
    State: (each) => each.state,
    "Last heard from": (each) => new Date(1000 * each.heard).toLocaleString(undefined, style),
    "Panel ID": (each) => each.panel_ids.join(", "),
    "Return code": (each) => each.return_code,
  }).filter(([, cell]) => people.some(cell));
  const rows = people.map((each) => columns.map(([, cell]) => cell(each)));
  return [make("h2", {}, "People, latest first"), rows.length ? table(columns.map(([name]) => name), rows) : make("p", {}, "Nobody yet.")];
}

function dueBack({ due_back, allow_lists }) {
  return [
    due_back > 0 && make("h2", {}, `Due back: ${due_back}`),
    ...allow_lists.map(({ heading, ids }) => make("p", {}, `${heading}, for its allow-list:`, make("code", { className: "ids" }, ids))),
  ];
}

function composites({ participants, quota }) {
  const picture = ({ picture, fault }) =>
    make("figure", {}, make("img", { src: picture, alt: "Composite" }), fault && make("figcaption", {}, `Left out: ${fault}`));
  const rows = participants.map((each) => [
    each.id,
    each.state,
    each.composites.map(picture),
    each.is_judgeable && bar(each.judged, quota),
    each.is_judgeable && each.judging,
  ]);
  const headings = ["Participant", "State", "Composites", "Judgements of each", "Judging now"];
  return [make("h2", {}, "Composites"), rows.length ? table(headings, rows) : make("p", {}, "None yet.")];
}

function dropouts({ dropouts, some_dropouts, screened_out }) {
  return [
    make("h2", {}, `Dropouts and exclusions: ${dropouts}`),
    make("p", {}, "Their slots are offered again."),
    screened_out > 0 && make("p", {}, `Screened out before any task, and only counted: ${screened_out}.`),
    make("ul", {}, some_dropouts.map((line) => make("li", {}, line))),
  ];
}

function invitations({ personal, panel_link, shared_participant_link }) {
  return [
    make("h2", {}, "Links for participants"),
    make("p", {}, "Give each personal link to one person. More appear as they are used."),
    table(["ID", "State", "Link"], personal.map((each) => [each.id, each.state, each.link && link(each.link)])),
    make("p", {}, "For participants from Prolific or SONA, use this one: ", link(panel_link)),
    make("p", {}, "On a shared computer, one person after another: ", link(shared_participant_link)),
  ];
}

// A part is redrawn only if it has changed, so that a link can be selected and copied in peace.
function render(state) {
  latest = state;
  const parts = [door, progress, dueBack, state.has_judges && judging, people, state.has_composites && composites, dropouts, state.has_participants && invitations];
  for (const part of parts.filter(Boolean)) {
    const fresh = make("section", {}, part(state));
    const old = shown.get(part);
    if (old?.isEqualNode(fresh)) continue;
    const scrolled = old?.querySelector(".table")?.scrollTop;
    if (old) old.replaceWith(fresh);
    else main.append(fresh);
    if (scrolled) fresh.querySelector(".table")?.scrollTo(0, scrolled);
    shown.set(part, fresh);
  }
}

async function look(door) {
  const state = await fetch(`${location.pathname}/look`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ base: new URL("..", location.href).href, door }),
    signal: AbortSignal.timeout(10000),
  }).then((reply) => reply.ok && reply.json()).catch(() => null);
  document.querySelector("#waiting").hidden = Boolean(state);
  if (state) render(state);
  return Boolean(state);
}

look();
setInterval(() => document.hidden || look(), 3000);
