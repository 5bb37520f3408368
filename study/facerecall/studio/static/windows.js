// What became of the last session in a window.

import { make } from "./elements.js";
import { now } from "./session.js";
import { messages } from "./widgets.js";

export const isWindowOpen = () => now.state.running.window?.state === "running";

export function windowNews() {
  const own = now.state.running.window;
  if (!own) return null;
  if (own.state === "running") return make("p", { className: "message good", role: "status" }, `${own.title} is opening in a window of its own. Escape pauses it, and everything so far is saved.`);
  // The command's advice on resuming is for a terminal.
  const said = own.said.filter((line) => !/resume with: /i.test(line));
  return own.state === "failed" ? messages("problem", own.problems) : messages("good", said.length ? said : [`${own.title} was left unfinished. Everything so far is saved.`]);
}
