// What happened to a run, and who did it.

import { h } from "../../lib/dom.js";
import { deliveryLink, jobLink } from "../../lib/links.js";
import { callName, clipped, count, duration, label, moment, number } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { failure } from "../../ui/code.js";
import { inform } from "../../ui/dialog.js";
import { button, empty, link, muted, table } from "../../ui/parts.js";

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hour12: false,
});

const PHRASES = {
  call: (call) => `call ${callName(call)}`,
  runId: (id) => `run ${id}`,
  queuedMs: (milliseconds) => `queued for ${duration(milliseconds)}`,
  retryAt: (at) => `next at ${CLOCK.format(new Date(at))}`,
  until: (at) => `until ${CLOCK.format(new Date(at))}`,
  signals: (names) => names.join(" or "),
  stateVersion: (version) => `state version ${version}`,
  total: (total) => count(total, "item"),
};

function phrase(name, value) {
  return (
    PHRASES[name]?.(value) ?? `${name} ${typeof value === "string" ? value : JSON.stringify(value)}`
  );
}

function details(run, event) {
  const {
    number: _,
    at,
    type,
    step,
    index,
    actor: by,
    error,
    bulkJobId,
    deliveryId,
    ...rest
  } = event;
  const { reason, ...others } = rest;
  const phrases = Object.entries(others)
    .filter(([, value]) => value != null)
    .map(([name, value]) => phrase(name, value));
  const showReply = () => inform(label(type), failure(error, { isOpen: true }));
  return [
    (by || reason) && h("div", by && h("b", actor(run.appId, by), " "), reason),
    error && h("div", `${error.class}: ${clipped(error.message, 500)}`),
    error?.body && button("The handler's reply", showReply, "link"),
    h("div.muted.small", clipped(phrases.join(" · "), 2000)),
    bulkJobId && link(jobLink({ appId: run.appId, id: bulkJobId }), "Part of a bulk job"),
    deliveryId && link(deliveryLink(run.appId, deliveryId), "From a delivery"),
  ];
}

export function historyTable(history, { run, shown, showMore }) {
  const events = history.items;
  if (events.length === 0) return empty("No such events", "Choose “Everything” to see the others.");
  const subject = (event) => [event.step, event.index != null && `[${event.index}]`];
  const columns = [
    [
      "Time",
      (event) => h("time.muted", { title: moment(event.at) }, CLOCK.format(new Date(event.at))),
      "w-medium",
    ],
    ["Event", (event) => [h("div", label(event.type)), h("div.muted.small", subject(event))]],
    ["Details", (event) => details(run, event), "w-half"],
  ];
  const hasMore = events.length > shown || history.hasMore;
  return [
    table(columns, events.slice(0, shown)),
    hasMore &&
      h(
        "footer",
        muted(`The first ${number(Math.min(shown, events.length))}`),
        button("Show more", showMore),
      ),
  ];
}
