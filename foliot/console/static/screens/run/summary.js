// The one sentence: what a run is waiting for, why, and when it next acts.

import { clipped, count, number, relative, runTime } from "../../lib/words.js";
import { stepStatus } from "../../ui/status.js";

// What holds a run up most, first.
const URGENCY = ["retrying", "paused", "running", "waiting", "failed", "cancelled", "pending"];

const gist = (error) => clipped(error.message.split("\n")[0], 200).replace(/\.$/, "");
const since = (waiting) => (waiting.since ? `, due ${relative(waiting.since)}` : "");

const WAITS = {
  dependencies: ({ on }) =>
    `is waiting for ${on.slice(0, 3).join(", ")}${on.length > 3 ? " and others" : ""} to end`,
  queued: (waiting) => `is queued for a push${since(waiting)}, and starts when a slot is free`,
  worker: (waiting) => `is waiting for a worker to claim it${since(waiting)}`,
  retry: ({ until }) => `tries again ${relative(until)}`,
  sleep: ({ until }) => `is sleeping, and wakes ${relative(until)}`,
  signal: ({ signals, until }) =>
    `is waiting for the signal ${signals.join(" or ")}, ${until ? `and times out ${relative(until)}` : "with no time limit"}`,
  child: () => "is waiting for its child run to end",
  paused: () => "is paused, and starts when someone resumes it",
  limit: (waiting) => `is waiting for room under its limit${since(waiting)}`,
  concurrency: () => "is waiting for earlier runs with the same concurrency key to end",
};

export const itemsDone = (items) => items.total - items.pending - items.open - items.failed;

/** Foliot could not store a change to the step, which costs it no attempt. */
export const isOwnFault = (step) => step.error?.class === "internal_error";

// Nothing that it depends on is open, but it is an item beyond max_parallel or part of a large change.
const awaitsTurn = (step) => step.status === "pending" && step.waiting?.reason === "queued";

/** What an open step is doing, to follow its name. */
export function activity(step, withError = true) {
  const { waiting, items, error, attempts } = step;
  if (awaitsTurn(step)) return "is waiting for its turn to start";
  if (isOwnFault(step) && withError) {
    const when = waiting?.reason === "retry" ? ` ${relative(waiting.until)}` : "";
    return `is held up because Foliot could not store a change to it, and tries again${when}`;
  }
  const running = items
    ? "is running"
    : `is running attempt ${attempts}, and waits for the handler's answer`;
  const doing = waiting && step.status !== "running" ? WAITS[waiting.reason](waiting) : running;
  if (items) {
    const failed = items.failed ? ` (${number(items.failed)} failed)` : "";
    return `has done ${number(itemsDone(items))} of ${count(items.total, "item")}${failed}, and ${doing}`;
  }
  if (!error || !waiting || !withError) return doing;
  return `has failed ${count(attempts, "attempt")} with “${gist(error)}”, and ${doing}`;
}

/** The name of the step that says most about the run. */
export function keyStep(run) {
  if (run.error?.step) return run.error.step;
  const steps = Object.entries(run.steps);
  for (const status of URGENCY) {
    const alike = steps.filter(([, step]) => stepStatus(step) === status);
    const found = alike.find(([, step]) => awaitsTurn(step)) ?? alike[0];
    if (found) return found[0];
  }
  return steps[0][0];
}

export function sentence(run) {
  if (run.status === "completed")
    return `Completed in ${runTime(run.createdAt, run.endedAt)}; nothing is left to do.`;
  if (run.status === "cancelled")
    return `Cancelled ${relative(run.endedAt)}; it does nothing more unless it is redriven.`;
  if (run.status === "failed") {
    const what = run.error.step ? `Step ${run.error.step} failed` : "It could not start";
    return `${what} with “${gist(run.error)}”; nothing more happens until the run is repaired.`;
  }
  const name = keyStep(run);
  const others =
    Object.values(run.steps).filter((step) => ["running", "waiting"].includes(step.status)).length -
    1;
  const rest = others > 0 ? ` (${count(others, "other step")} under way)` : "";
  return `Step ${name} ${activity(run.steps[name])}${rest}.`;
}

/** The same, for a row in a list. */
export function brief(run) {
  if (run.status === "failed") return [run.error.step, gist(run.error)].filter(Boolean).join(": ");
  if (run.status !== "running") return count(Object.keys(run.steps).length, "step");
  const name = keyStep(run);
  return `${name} ${activity(run.steps[name])}`;
}
