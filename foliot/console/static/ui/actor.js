// Who did something, by name. History keeps only an id, so names are asked for as they are met.

import { appPath, get } from "../lib/api.js";
import { h } from "../lib/dom.js";
import { runLink } from "../lib/links.js";
import { shortId } from "../lib/words.js";
import { icon } from "./icons.js";
import { link } from "./parts.js";

const answers = new Map();

export const forgetActors = () => answers.clear();

function lookUp(appId, actor) {
  const key = `${appId} ${actor}`;
  if (!answers.has(key)) {
    answers.set(key, null);
    get(`${appPath(appId)}/actors`, { actor }).then(
      ({ items: [answer] }) => {
        answers.set(key, answer);
        dispatchEvent(new Event("learned"));
      },
      (error) => error.isPassing && answers.delete(key),
    );
  }
  return answers.get(key);
}

export function actor(appId, id) {
  if (!id) return null;
  if (id.startsWith("run:")) return link(runLink(appId, id.slice(4)), `run ${shortId(id)}`);
  if (id.startsWith("app:")) {
    const name = id.includes("/") && (lookUp(appId, id)?.name ?? shortId(id));
    return h("bdi", { title: id }, name ? `the key “${name}”` : "the app's key");
  }
  if (!id.startsWith("user:")) return id;
  const known = lookUp(appId, id);
  const unnamed = known && !known.isCurrent ? "a former member" : "a member";
  // People choose their own names, so the mark tells a person from a token of that name.
  return h(
    "bdi.person",
    { title: id },
    icon("person"),
    known?.name ?? `${unnamed} (${shortId(id)})`,
  );
}

/** `change` has an `actor`, and may have a `reason`. */
export const byWhom = (appId, change) => [
  actor(appId, change.actor),
  change.reason && `: ${change.reason}`,
];
