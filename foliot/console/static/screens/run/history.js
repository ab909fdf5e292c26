import { h } from "../../lib/dom.js";
import { jobLink } from "../../lib/links.js";
import { clipped, count, duration, label, moment, number } from "../../lib/words.js";
import { button, link, muted, table } from "../../ui/parts.js";

const CLOCK = new Intl.DateTimeFormat(undefined, {
  month: "short",
  day: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  second: "2-digit",
  hour12: false,
});

const PHRASES = {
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

function details(
  run,
  { number: _, at, type, step, index, actor, reason, error, bulkJobId, ...rest },
) {
  const others = Object.entries(rest)
    .filter(([, value]) => value != null)
    .map(([name, value]) => phrase(name, value));
  return [
    (actor || reason) && h("div", actor && h("b", `${actor} `), reason),
    error && h("div", `${error.class}: ${clipped(error.message, 500)}`),
    h("div.muted.small", clipped(others.join(" · "), 2000)),
    bulkJobId && link(jobLink({ appId: run.appId, id: bulkJobId }), "Part of a bulk job"),
  ];
}

export function historyTable(run, history, { shown, showMore }) {
  const events = history.items;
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
