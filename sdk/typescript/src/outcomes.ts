// What came of calling a step's function.
import type * as api from "./client/api.js";
import { CallFailed, Defer, Fail, messageOf, Retry } from "./errors.js";
import { type JsonObject, throughJson } from "./json.js";

/** A call, as an answer lists it. */
export type Entry = api.NewCalls["calls"][number];

export interface Failure {
  message: string;
  retryable: boolean;
  retryAfterSeconds?: number;
  /** The failed call that was not caught. */
  call?: api.CallName;
}

export type Completed = { output?: unknown; state?: JsonObject; calls?: Entry[]; resume?: true };
export type Failed = { error: Failure; calls?: Entry[] };
export type Outcome = Completed | Failed | "deferred";

const LONGEST_DELAY_SECONDS = 10 * 365 * 24 * 3600;

export const failed = (message: string, retryable: boolean): Failed => ({
  error: { message, retryable },
});

export const isFailed = (outcome: Outcome): outcome is Failed =>
  outcome !== "deferred" && "error" in outcome;

export const log = (message: string, ...details: unknown[]): void =>
  console.error("foliot: %s", message, ...details);

export const stepOf = (task: api.Task): string => `step '${task.step}' of run ${task.runId}`;

export function returned(output: unknown, state: JsonObject, task: api.Task): Outcome {
  try {
    return { output: throughJson(output), ...(Object.keys(state).length ? { state } : {}) };
  } catch (error) {
    const message = `the output of step '${task.step}' is not JSON: ${messageOf(error)}`;
    log(`${message} (run ${task.runId})`);
    return failed(message, false); // A retry would repeat the effects, only to return the same.
  }
}

/** `thrower` is for the log. */
export function thrown(error: unknown, thrower: string): Failed | "deferred" {
  const message = messageOf(error);
  if (error instanceof Defer) return "deferred";
  if (error instanceof Fail) return failed(message || "the step gave up", false);
  if (error instanceof CallFailed)
    return { error: { message, retryable: false, call: error.call } };
  if (error instanceof Retry) {
    const retryAfterSeconds = Math.min(error.afterSeconds, LONGEST_DELAY_SECONDS);
    const { error: failure } = failed(message || "the step asked for a retry", true);
    return { error: { ...failure, retryAfterSeconds } };
  }
  log(`${thrower} threw`, error);
  if (!(error instanceof Error)) return failed(message, true);
  return failed(`${error.name}${message && ": "}${message}${placeOf(error)}`, true);
}

/** The innermost line of the app's own code. */
function placeOf(error: Error): string {
  const isOwn = (line: string) => /^ +at .*:\d+:\d+/.test(line) && !/node:|node_modules/.test(line);
  const frame = String(error.stack).split("\n").find(isOwn);
  const place = frame?.slice(-200).match(/([^/\\( ]+:\d+):\d+\)?$/)?.[1];
  return place ? ` (${place})` : "";
}
