// A workflow's concurrency queues and limits, key by key, with who is waiting.

import { h } from "../../lib/dom.js";
import { runLink } from "../../lib/links.js";
import { number, shortId, squeezed } from "../../lib/words.js";
import {
  card,
  code,
  empty,
  link,
  moreButton,
  muted,
  searchFilter,
  table,
  time,
} from "../../ui/parts.js";

const MOST_WAITERS = 3;

export const hasLimits = ({ definition }) =>
  definition.concurrency ||
  definition.defaults?.limit ||
  Object.values(definition.steps).some((step) => step?.limit);

function rule({ kind, steps, key, perSecond }) {
  const what = kind === "concurrency" ? "Runs" : `Tasks of ${steps.join(", ")}`;
  return [
    h("div", key === null ? muted("No key") : code(squeezed(key, 72))),
    h("div.muted.small", what, perSecond && `, ${JSON.stringify(perSecond)} a second`),
  ];
}

function waiters(appId, { waiting, next, heldUntil }) {
  const waiter = ({ runId, step, index, since }) =>
    h(
      "div.small",
      link(runLink(appId, runId, { step }), shortId(runId), index !== null && `[${index}]`),
      muted(", since ", time(since)),
    );
  return [
    h(
      "div",
      number(waiting),
      heldUntil && muted(" · held back by the handler; opens ", time(heldUntil)),
    ),
    next.slice(0, MOST_WAITERS).map(waiter),
  ];
}

export function limitsCard(view, appId, limits) {
  const columns = [
    ["Key", rule],
    [
      "In use",
      ({ running, concurrency }) =>
        `${number(running)}${concurrency ? ` of ${number(concurrency)}` : ""}`,
      "w-short",
    ],
    ["Waiting", (each) => waiters(appId, each)],
  ];
  return card(
    "Limits",
    limits.items.length
      ? [table(columns, limits.items), moreButton(view, limits)]
      : empty("None is in use", "A key appears here while something runs or waits under it."),
    searchFilter(view, "key", "Limit key", "Find a key"),
  );
}
