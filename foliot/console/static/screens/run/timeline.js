// Attempts and waits on one time axis, made from the run's history.

import { downstream } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { clipped, duration, number } from "../../lib/words.js";
import { failure } from "../../ui/code.js";
import { inform } from "../../ui/dialog.js";
import { button, empty, muted, table } from "../../ui/parts.js";
import { spanLength, spanName, trackColumn } from "../../ui/tracks.js";
import { isOpen } from "./items.js";

const ENDINGS = {
  step_completed: "completed",
  step_failed: "failed",
  attempt_failed: "failed",
  attempt_interrupted: "cancelled",
  attempt_handed_back: "handed_back",
  step_skipped: "skipped",
};
const RUN_ENDINGS = ["run_cancelled", "run_completed", "run_failed"];
// These can take a task away from a step, with no event of the step's own.
const UPSETS = ["run_rewound", "run_redriven", "undo_started"];

/** The types of event that a timeline is made of. */
export const TIMELINE_EVENTS = [
  "attempt_started",
  "step_waiting",
  ...Object.keys(ENDINGS),
  ...RUN_ENDINGS,
  ...UPSETS,
].join();

function isRewound(steps, rewind) {
  const later = new Set(steps.has(rewind.step) ? downstream(steps, [rewind.step]) : []);
  return ({ step, index }) =>
    later.has(step) || (step === rewind.step && (rewind.index ?? index) === index);
}

function spansOf(history, { run, steps }) {
  const spans = [];
  const open = new Set();
  const latest = new Map();
  let upsetAt = 0;
  const close = (span, end, status, error) =>
    open.delete(span) && Object.assign(span, { end, status, error });
  const abandon = (span, at) => close(span, upsetAt >= span?.start ? upsetAt : at, "abandoned");
  for (const event of history.items) {
    const [at, key] = [Date.parse(event.at), `${event.step} ${event.index}`];
    const isWork = event.type === "attempt_started";
    if (UPSETS.includes(event.type)) upsetAt = at;
    if (isWork || event.type === "step_waiting") {
      abandon(latest.get(key), at);
      const span = { event, isWork, due: at - (event.queuedMs ?? 0), start: at };
      span.status = isWork ? "running" : "waiting";
      open.add(span);
      latest.set(key, span);
      spans.push(span);
    } else if (event.type in ENDINGS) {
      close(latest.get(key), at, ENDINGS[event.type], event.error);
    } else if (event.type === "run_rewound") {
      const isDropped = isRewound(steps, event);
      for (const span of open) if (isDropped(span.event)) abandon(span, at);
    } else if (RUN_ENDINGS.includes(event.type)) {
      for (const span of open) close(span, at, "cancelled");
    }
  }
  // While the history is only partly read, an attempt's end may be in the part that is not.
  if (history.hasMore) return spans.filter((span) => span.end);
  for (const span of open) {
    const step = run.steps[span.event.step];
    const isGone = !step || !isOpen(step) || step.status === "pending";
    if (isGone && upsetAt > span.start) abandon(span);
  }
  return spans;
}

function name(span, choose) {
  const { event, isWork, status, error } = span;
  const task = event.index == null ? event.step : `${event.step}[${event.index}]`;
  const why = () =>
    inform(`Attempt ${event.attempt ?? 1} of ${task}`, failure(error, { isOpen: true }));
  return spanName(
    span,
    task,
    () => choose(event.step),
    [isWork ? ` #${event.attempt}` : ` ${event.reason}`, status === "abandoned" && ", abandoned"],
    error && button(clipped(error.message, 200), why, "link line small why"),
  );
}

export function timeline(history, page) {
  const all = spansOf(history, page);
  if (all.length === 0 && !history.hasMore)
    return empty("No attempts yet", "Each appears here as it starts.");
  const spans = all.slice(0, page.shown);
  const took = (span) => duration(spanLength(span));
  const columns = [
    ["Attempt", (span) => name(span, page.choose), "w-wide"],
    trackColumn(spans),
    [
      h("span.key", h("i.queued"), "Queued"),
      (span) => (span.isWork ? duration(span.start - span.due) : ""),
      "figure w-short",
    ],
    [
      h("span.key", h("i.worked.tone-good"), "Handler"),
      (span) => (span.isWork ? took(span) : muted(took(span))),
      "figure w-short",
    ],
  ];
  const hasMore = all.length > page.shown || history.hasMore;
  return [
    h("div.timeline", table(columns, spans)),
    hasMore &&
      h("footer", muted(`The first ${number(spans.length)}`), button("Show more", page.showMore)),
  ];
}
