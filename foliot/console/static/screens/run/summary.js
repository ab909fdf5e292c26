// The one sentence: what a run is waiting for, why, and when it next acts.

import { callName, clipped, count, number, relative, runTime } from "../../lib/words.js";
import { stepStatus } from "../../ui/status.js";

// What holds a run up most, first.
const URGENCY = ["retrying", "paused", "running", "waiting", "pending"];

const RUN_FAILURES = { spawn_failed: "It could not start", run_timeout: "It passed its deadline" };
const UNDO_CAUSES = {
  failed: "The run has failed",
  cancelled: "The run was cancelled",
  timeout: "The run passed its deadline",
};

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
  if (step.status === "pending" && !waiting) return "runs only if the run fails or is cancelled";
  if (awaitsTurn(step)) return "is waiting for its turn to start";
  if (isOwnFault(step) && withError) {
    const when = waiting?.reason === "retry" ? ` ${relative(waiting.until)}` : "";
    return `is held up because Foliot could not store a change to it, and tries again${when}`;
  }
  const running = items
    ? "is running"
    : `is running attempt ${attempts}, and waits for the handler's answer`;
  const at = waiting?.call ? `is at its call ${callName(waiting.call)}, which ` : "";
  const doing =
    waiting && step.status !== "running" ? at + WAITS[waiting.reason](waiting) : running;
  if (items) {
    const failed = items.failed ? ` (${number(items.failed)} failed)` : "";
    return `has done ${number(itemsDone(items))} of ${count(items.total, "item")}${failed}, and ${doing}`;
  }
  if (!error || !waiting || !withError) return doing;
  return `has failed ${count(attempts, "attempt")} with “${gist(error)}”, and ${doing}`;
}

const failedSteps = (run) =>
  Object.keys(run.steps).filter((name) => run.steps[name].status === "failed");

/** Of the steps that are not over, the one that holds the run up most. */
export function openStep(run) {
  const steps = Object.entries(run.steps).filter(
    ([, step]) => step.waiting || step.status === "running",
  );
  const failing = steps.find(([, step]) => step.items?.failed);
  if (failing) return failing[0];
  for (const status of URGENCY) {
    const alike = steps.filter(([, step]) => stepStatus(step) === status);
    const found = alike.find(([, step]) => awaitsTurn(step)) ?? alike[0];
    if (found) return found[0];
  }
}

/** The name of the step that says most about the run. */
export function keyStep(run) {
  const [failed] = run.status === "completed" ? [] : failedSteps(run);
  return run.error?.step ?? failed ?? openStep(run) ?? Object.keys(run.steps)[0];
}

/** Every failure, with the first one's message. */
function failures(run) {
  const first = run.error ? run.error.step : failedSteps(run)[0];
  const others = failedSteps(run).filter((name) => name !== first);
  const named = `${others.slice(0, 3).join(", ")}${others.length > 3 ? ` and ${number(others.length - 3)} more` : ""}`;
  const error = run.error ?? run.steps[first]?.error;
  if (!error) return "";
  const what = first ? `Step ${first} failed` : (RUN_FAILURES[error.class] ?? "It failed");
  return `${what} with “${gist(error)}”${named && `; ${named} failed too`}`;
}

export function sentence(run) {
  if (run.status === "completed")
    return `Completed in ${runTime(run.createdAt, run.endedAt)}; nothing is left to do.`;
  const undone = Object.values(run.steps).filter((step) => step.undone).length;
  const after = undone ? `, and ${count(undone, "step")} had to be undone` : "";
  if (run.status === "cancelled")
    return `Cancelled ${relative(run.endedAt)}${after}; it does nothing more unless it is redriven.`;
  if (run.status === "failed")
    return `${failures(run)}${after}; nothing more happens until the run is repaired.`;
  const name = openStep(run);
  const others =
    Object.values(run.steps).filter((step) => ["running", "waiting"].includes(step.status)).length -
    1;
  const rest = others > 0 ? ` (${count(others, "other step")} under way)` : "";
  const parts = [
    failures(run),
    run.undoing && `${UNDO_CAUSES[run.undoing.cause]}, so its work is being undone`,
    name && `Step ${name} ${activity(run.steps[name])}${rest}`,
  ];
  return `${parts.filter(Boolean).join(". ") || "It is about to go on"}.`;
}

/** The same, for a row in a list. */
export function brief(run) {
  if (run.status === "failed") return [run.error.step, gist(run.error)].filter(Boolean).join(": ");
  if (run.status !== "running") return count(Object.keys(run.steps).length, "step");
  const name = keyStep(run);
  const step = run.steps[name];
  if (step.status === "failed") return `${name}: ${gist(step.error)}`;
  return step.endedAt ? "About to go on" : `${name} ${activity(step)}`;
}
