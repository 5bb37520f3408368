// The last page of a visit: the way back to a panel, the next person, and the wait for a return visit.

import { make } from "./elements.js";
import { isShared, nextPerson } from "./identity.js";
import { draw } from "./screens.js";

const SHORT_TEXT = 200;

function wayBack(address, words, isByItself) {
  // Asking for it again while it loads would start it again, and could claim the reward twice.
  let isLeaving = false;
  const leave = (click) => {
    click?.preventDefault();
    if (!isLeaving) location.replace(address);
    isLeaving = true;
  };
  if (isByItself) setTimeout(leave, 3000);
  return make("a", { href: address, onclick: leave }, words.button_return);
}

function whenToComeBack({ back: [earliest, latest], return_code }, words) {
  const style = { weekday: "long", day: "numeric", month: "long", hour: "numeric", minute: "2-digit" };
  // The visitor's own spelling of a date, if it is in the study's language.
  const language = document.documentElement.lang;
  const locale = navigator.languages.find((own) => own.startsWith(`${language}-`)) ?? language;
  const at = (time) => new Date(time).toLocaleString(locale, style);
  const [first, last] = [Date.parse(earliest), Date.parse(latest)];
  const when = words.online_come_back.replace("{earliest}", at(Math.min(first + 59999, last))).replace("{latest}", at(last));
  return [when, return_code && words.online_return_code.replace("{code}", return_code)];
}

export function lastPage(reply, words) {
  const parts = [reply.end ?? reply.notice, ...(reply.back ? whenToComeBack(reply, words) : [])];
  const text = parts.filter(Boolean).join("\n\n");
  const root = draw({ kind: "end", text }, words);
  // A debriefing or a date must not be snatched away from its reader.
  const isByItself = text.length < SHORT_TEXT && !reply.back;
  const buttons = [
    reply.redirect && wayBack(reply.redirect, words, isByItself),
    isShared && words.button_next_person && make("button", { name: "next_person", onclick: nextPerson }, words.button_next_person),
  ];
  root.querySelector(".buttons").append(...buttons.filter(Boolean));
  return root;
}

// By the calendar, since a timer stands still while the computer sleeps.
export async function timeUp(seconds) {
  const due = Date.now() + 1000 * seconds + 200;
  while (Date.now() < due) await new Promise((done) => setTimeout(done, Math.min(1000, due - Date.now())));
}
