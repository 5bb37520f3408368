// The experimenter's page. It asks for the study's state every few seconds.

import { make } from "./elements.js";

const DOORS = {
  open: ["Open", "Open: anyone with a link can begin."],
  paused: ["Pause", "Paused: nobody new can begin. Those who have begun can finish."],
  closed: ["Close", "Closed: nobody can begin or come back. Those on a screen now can finish."],
};
const main = document.querySelector("main");
const shown = new Map();

const link = (address) => make("code", {}, address);
const bar = (value, max) => make("span", {}, make("progress", { value, max }), ` ${value} of ${max}`);

function table(headings, rows) {
  const line = (tag, cells) => make("tr", {}, cells.map((cell) => make(tag, {}, cell)));
  return make("table", {}, line("th", headings), rows.map((cells) => line("td", cells)));
}

function progress(state) {
  const running = state.participants.filter((each) => each.state === "running").length;
  const judges = bar(state.judges_finished, state.judges_finished + state.judges_needed);
  return [
    table(["", "Finished", "Running now"], [
      state.has_participants && ["Participants", bar(state.participants_finished, state.planned), running],
      state.has_judges && [state.has_composites ? "Judges, for the composites so far" : "Judges", judges, state.judges_running],
    ].filter(Boolean)),
    state.waiting > 0 && make("p", {}, `${state.waiting} composites cannot be judged until their set is whole.`),
  ];
}

function door({ title, door }) {
  const buttons = Object.entries(DOORS).map(([name, [words]]) =>
    make("button", { disabled: name === door, onclick: () => look(name) }, words));
  return [make("h1", {}, title), make("p", { className: door }, DOORS[door][1]), make("p", {}, buttons)];
}

function judging({ judge_link, qr }) {
  const code = make("a", { href: qr, download: "judges.png" }, make("img", { src: qr, alt: "QR code", className: "qr" }));
  return [
    make("h2", {}, "The judges' link"),
    make("p", {}, link(judge_link)),
    code,
    make("p", {}, "Click the code to save it for a slide. Do not show this page itself to judges."),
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

function dropouts({ dropouts, some_dropouts }) {
  return [
    make("h2", {}, `Dropouts and exclusions: ${dropouts}`),
    make("p", {}, "Their slots are offered again."),
    make("ul", {}, some_dropouts.map((line) => make("li", {}, line))),
  ];
}

function invitations({ personal, panel_link }) {
  return [
    make("h2", {}, "Links for participants"),
    make("p", {}, "Give each personal link to one person. More appear as they are used."),
    table(["ID", "State", "Link"], personal.map((each) => [each.id, each.state, link(each.link)])),
    make("p", {}, "For participants from Prolific or SONA, use this one: ", link(panel_link)),
  ];
}

// A part is redrawn only if it has changed, so that a link can be selected and copied in peace.
function render(state) {
  const parts = [door, progress, state.has_judges && judging, state.has_composites && composites, dropouts, state.has_participants && invitations];
  for (const part of parts.filter(Boolean)) {
    const fresh = make("section", {}, part(state));
    const old = shown.get(part);
    if (old?.isEqualNode(fresh)) continue;
    if (old) old.replaceWith(fresh);
    else main.append(fresh);
    shown.set(part, fresh);
  }
}

async function look(door) {
  const state = await fetch(`${location.pathname}/look`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ base: new URL("..", location.href).href, door }),
  }).then((reply) => reply.ok && reply.json(), () => null);
  document.querySelector("#waiting").hidden = Boolean(state);
  if (state) render(state);
}

look();
setInterval(() => document.hidden || look(), 3000);
