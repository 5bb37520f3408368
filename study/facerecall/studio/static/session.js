// What the page knows of the study, and asking the studio to change it.

import { ask, toast } from "./widgets.js";

export const now = { state: null, verdict: null, version: "", isUploading: false, unanswered: 0 };
export const hooks = { refresh: async () => {}, redraw: () => {} };
let queue = Promise.resolve();

export class Refusal extends Error {
  constructor(problems, status, question) {
    super(problems.join("\n"));
    Object.assign(this, { problems, status, question });
  }
}

export async function request(address, options) {
  const reply = await fetch(address, options).catch(() => null);
  const isGone = !reply || reply.status === 404;
  document.querySelector("#offline").hidden = !isGone;
  if (isGone) throw new Refusal(["The studio does not answer."], 0);
  const content = await reply.json().catch(() => ({}));
  if (reply.ok) return content;
  const unknown = "Something went wrong in the studio. The window in which you started it says what.";
  throw new Refusal(content?.problems ?? [unknown], reply.status, content?.question);
}

export function post(action, message) {
  const body = JSON.stringify({ version: now.version, ...message });
  return request(`api/${action}`, { method: "POST", headers: { "content-type": "application/json" }, body });
}

async function agreed(action, message) {
  try {
    return await post(action, message);
  } catch (refusal) {
    if (refusal.status !== 428) throw refusal;
    const { title, button, flag } = refusal.question;
    if (await ask(title, refusal.problems, button)) return agreed(action, { ...message, [flag]: true });
    throw new Refusal([], 428);
  }
}

// Changes go one after another, each with the version that the one before left.
// It gives { result }, or else { refusal } once `onRefusal` has dealt with that.
export function act(action, message = {}, onRefusal = (refusal) => toast(refusal.problems)) {
  now.unanswered++;
  queue = queue.then(async () => {
    let outcome;
    try {
      const { result, version } = await agreed(action, message);
      if (version) now.version = version;
      toast([]);
      outcome = { result };
    } catch (refusal) {
      if (!(refusal instanceof Refusal)) throw refusal;
      onRefusal(refusal);
      outcome = { refusal };
    } finally {
      now.unanswered--;
    }
    if (!now.unanswered) await hooks.refresh();
    return outcome;
  });
  const own = queue;
  queue = queue.catch(() => {});
  return own;
}

export const isBusy = () => now.isUploading || now.state.job?.state === "running";
export const isMade = () => now.state.stage === "made";
export const pictureAddress = (path, more = {}) => `picture?${new URLSearchParams({ path, ...more })}`;
