// The last page of a visit: the way back to a panel, the next person, and the wait for a return visit.

import { make } from "./elements.js";
import { isShared, nextPerson } from "./identity.js";
import { draw } from "./screens.js";
import { words } from "./words.js";

const SHORT_TEXT = 200;
const BY_ITSELF = 3000;
const DOUBLE_CLICK = 1000;

// If the panel's page fails, the link can be pressed again, and Back leads here.
function wayBack(address, isByItself) {
  let leftAt = -Infinity;
  const leave = (click) => {
    click?.preventDefault();
    clearTimeout(timer);
    if (performance.now() - leftAt < DOUBLE_CLICK) return;
    leftAt = performance.now();
    location.assign(address);
  };
  const cameBack = performance.getEntriesByType("navigation")[0]?.type !== "navigate";
  const timer = isByItself && !cameBack ? setTimeout(leave, BY_ITSELF) : undefined;
  return make("a", { href: address, onclick: leave }, words.button_return);
}

function whenToComeBack({ back: [earliest, latest], return_code }) {
  const style = { weekday: "long", day: "numeric", month: "long", hour: "numeric", minute: "2-digit" };
  // The visitor's own spelling of a date, if it is in the study's language.
  const language = document.documentElement.lang;
  const locale = navigator.languages.find((own) => own.startsWith(`${language}-`)) ?? language;
  const at = (time) => new Date(time).toLocaleString(locale, style);
  const [first, last] = [Date.parse(earliest), Date.parse(latest)];
  const when = words.online_come_back.replace("{earliest}", at(Math.min(first + 59999, last))).replace("{latest}", at(last));
  return [when, return_code && words.online_return_code.replace("{code}", return_code)];
}

export function lastPage(reply) {
  const parts = [reply.end ?? reply.notice, ...(reply.back ? whenToComeBack(reply) : [])];
  const text = parts.filter(Boolean).join("\n\n");
  const root = draw({ kind: "end", text, captions: { advice: reply.advice } });
  // A debriefing or a date must not be snatched away from its reader.
  const isByItself = text.length < SHORT_TEXT && !reply.back;
  const buttons = [
    reply.redirect && wayBack(reply.redirect, isByItself),
    isShared && make("button", { name: "next_person", onclick: nextPerson }, words.button_next_person),
  ];
  root.querySelector(".buttons").append(...buttons.filter(Boolean));
  return root;
}

// By the calendar, since a timer stands still while the computer sleeps.
export async function timeUp(seconds) {
  const due = Date.now() + 1000 * seconds + 200;
  while (Date.now() < due) await new Promise((done) => setTimeout(done, Math.min(1000, due - Date.now())));
}
