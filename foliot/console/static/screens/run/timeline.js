// Attempts and waits on one time axis, made from the run's history.

import { h } from "../../lib/dom.js";
import { duration, number } from "../../lib/words.js";
import { button, empty, muted, table } from "../../ui/parts.js";
import { statusIcon, toneOf } from "../../ui/status.js";

const ENDINGS = {
  step_completed: "completed",
  step_failed: "failed",
  attempt_failed: "failed",
  attempt_interrupted: "cancelled",
  step_skipped: "skipped",
};

function spansOf(events) {
  const spans = [];
  const open = new Map();
  const close = (key, at, status) => {
    if (open.has(key)) Object.assign(open.get(key), { end: at, status });
    open.delete(key);
  };
  for (const event of events) {
    const [at, key] = [Date.parse(event.at), `${event.step} ${event.index}`];
    const isAttempt = event.type === "attempt_started";
    if (isAttempt || event.type === "step_waiting") {
      close(key, at, "cancelled");
      const span = { event, isAttempt, due: at - (event.queuedMs ?? 0), start: at };
      span.status = isAttempt ? "running" : "waiting";
      open.set(key, span);
      spans.push(span);
    } else if (event.type in ENDINGS) {
      close(key, at, ENDINGS[event.type]);
    } else if (["run_cancelled", "run_completed", "run_failed"].includes(event.type)) {
      for (const each of [...open.keys()]) close(each, at, "cancelled");
    }
  }
  return spans;
}

function name({ event, status, isAttempt }, choose) {
  const item = event.index == null ? "" : `[${event.index}]`;
  return h(
    "div.with-icon",
    h(
      "span.mark",
      { class: toneOf(status), role: "img", "aria-label": status, title: event.error?.message },
      statusIcon(status),
    ),
    button(event.step + item, () => choose(event.step), "link line"),
    muted(isAttempt ? `#${event.attempt}` : event.reason),
  );
}

/** While the history is only partly read, an attempt's end may be in the part that is not. */
export function timeline(history, { shown, showMore, choose }) {
  const all = spansOf(history.items).filter((span) => span.end || !history.hasMore);
  if (all.length === 0 && !history.hasMore)
    return empty("No attempts yet", "Each appears here as it starts.");
  const spans = all.slice(0, shown);
  const endOf = (span) => span.end ?? Date.now();
  const first = Math.min(...spans.map((span) => span.due));
  const length = Math.max(1, Math.max(...spans.map(endOf)) - first);
  const share = (milliseconds) => `${(100 * milliseconds) / length}%`;
  const piece = (look, from, to) =>
    h("i", { class: look, style: { left: share(from - first), width: share(to - from) } });
  const bar = (span) =>
    h(
      "div.track",
      span.start > span.due && piece("queued", span.due, span.start),
      piece(
        `${toneOf(span.status)} ${span.isAttempt ? "worked" : "waited"}`,
        span.start,
        endOf(span),
      ),
    );
  const axis = h(
    "div.axis",
    h("span", "0"),
    h("span", duration(length / 2)),
    h("span", duration(length)),
  );
  const took = (span) => duration(endOf(span) - span.start);
  const columns = [
    ["Attempt", (span) => name(span, choose), "w-name"],
    [axis, bar, "wide-only"],
    [
      h("span.key", h("i.queued"), "Queued"),
      (span) => (span.isAttempt ? duration(span.start - span.due) : ""),
      "figure w-short",
    ],
    [
      h("span.key", h("i.worked.tone-good"), "Handler"),
      (span) => (span.isAttempt ? took(span) : muted(took(span))),
      "figure w-short",
    ],
  ];
  const hasMore = all.length > shown || history.hasMore;
  return [
    h("div.timeline", table(columns, spans)),
    hasMore &&
      h("footer", muted(`The first ${number(spans.length)}`), button("Show more", showMore)),
  ];
}
