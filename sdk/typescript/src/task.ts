// What a step is given.
import type { Attempt } from "./calls/attempt.js";
import type { Call, CallAttempt, Child, Received, RetryPolicy } from "./calls/call.js";
import type * as api from "./client/api.js";
import { Fail, messageOf } from "./errors.js";
import { type AsJson, combined, isObject, type JsonObject, merged, throughJson } from "./json.js";

/** What it returns is the step's output. */
export type StepFunction<Params = JsonObject, Inputs = JsonObject, Item = unknown> = (
  task: Task<Params, Inputs, Item>,
) => unknown;

type Signals = string | readonly string[];

const RETRY_MEMBERS = ["maxAttempts", "backoff", "baseDelayMs", "maxDelayMs"];

/** The types are the caller's word. A workflow's `params_schema` checks the parameters. */
export class Task<Params = JsonObject, Inputs = JsonObject, Item = unknown> {
  /** The idempotency key of whatever the step does: the same in every attempt. */
  readonly id: string;
  readonly attempt: number;
  readonly deadline: Date;
  readonly appId: string;
  readonly workflow: string;
  readonly version: number;
  readonly runId: string;
  readonly step: string;
  readonly params: Params;
  /** The output of each dependency. */
  readonly inputs: Inputs;
  readonly item: Item;
  readonly index: number | undefined;
  readonly heartbeatSeconds: number | undefined;
  /** For an undo step, the work that it undoes. */
  readonly undoes: api.Undone | undefined;
  /** The tick of the schedule that started the run. */
  readonly scheduledAt: Date | undefined;
  readonly traceparent: string | undefined;
  /** Aborted once the attempt is over while the function is not, as when it is handed back. */
  readonly abandoned: AbortSignal;
  readonly #json: api.Task;
  readonly #attempt: Attempt;
  #state: JsonObject;
  #patch: JsonObject = {};
  #firstState: JsonObject | undefined;

  /** @internal */
  constructor(json: api.Task, attempt: Attempt) {
    this.id = json.taskId;
    this.attempt = json.attempt;
    this.deadline = new Date(json.deadline);
    this.appId = json.appId;
    this.workflow = json.workflow;
    this.version = json.version;
    this.runId = json.runId;
    this.step = json.step;
    this.params = json.params as Params;
    this.inputs = json.inputs as Inputs;
    this.item = json.item as Item;
    this.index = json.index;
    this.heartbeatSeconds = json.heartbeatSeconds;
    this.undoes = json.undoes;
    this.scheduledAt = json.scheduledAt ? new Date(json.scheduledAt) : undefined;
    this.traceparent = json.traceparent;
    this.abandoned = attempt.abandoned;
    this.#json = json;
    this.#attempt = attempt;
    this.#state = json.state;
  }

  // This and the links are getters, so that logging a task does not show them.
  get attemptToken(): string {
    return this.#json.attemptToken;
  }

  /** The links of the waits that depend on this step, by step and signal. */
  get givenLinks(): Record<string, Record<string, string>> {
    return this.#json.links ?? {};
  }

  get state(): JsonObject {
    return this.#state;
  }

  /** @internal */
  get statePatch(): JsonObject {
    return this.#patch;
  }

  /** Merge this into the run's state if the step completes. Null removes a key. */
  patchState(patch: object): void {
    this.#attempt.refuseInsideCall(
      () =>
        "patchState was used inside a call, where a replay would miss it. " +
        "Return the value from the call, and patch the state in the step.",
    );
    let json: unknown;
    try {
      json = throughJson(patch);
      if (!isObject(json)) throw new TypeError("it is not an object");
    } catch (error) {
      throw new Fail(`the state patch of step '${this.step}' is not JSON: ${messageOf(error)}`);
    }
    this.#firstState ??= structuredClone(this.#state);
    this.#patch = combined(this.#patch, structuredClone(json), this.#firstState) as JsonObject;
    this.#state = merged(this.#state, json) as JsonObject;
  }

  /**
   * Call `work` until it succeeds, and record its result, which a replay gets at once.
   * Rejects with `CallFailed` once the attempts are used up.
   */
  run<T>(
    name: string,
    work: (call: CallAttempt) => T,
    options: { retry?: RetryPolicy } = {},
  ): Call<AsJson<Awaited<T>>> {
    const members = () => {
      if (typeof work !== "function") {
        throw new TypeError("it takes a function, as in () => charge(order), and not its result");
      }
      only(options.retry ?? {}, RETRY_MEMBERS, "retry");
      return only(options, ["retry"]);
    };
    return this.#attempt.make({ kind: "run", name, members, work });
  }

  /** For some seconds, or until a time. Nothing is held meanwhile. */
  sleep(name: string, time: { seconds: number } | { until: Date }): Call<null> {
    const members = () => {
      only(time, ["seconds", "until"]);
      if (!("until" in time)) return { sleep: { seconds: secondsOf(time.seconds) } };
      if (!(time.until instanceof Date)) throw new TypeError("until is a Date");
      return { sleep: { until: time.until.toISOString() } };
    };
    return this.#attempt.make({ kind: "sleep", name, members });
  }

  /** For one of these signals, which the step's `signals` must list. Null after the timeout. */
  wait<Payload = unknown>(name: string, signals: Signals): Call<Received<Payload>>;
  wait<Payload = unknown>(
    name: string,
    signals: Signals,
    options: { timeoutSeconds?: number | undefined },
  ): Call<Received<Payload> | null>;
  wait(name: string, signals: Signals, options: { timeoutSeconds?: number | undefined } = {}) {
    const members = () => {
      const { timeoutSeconds: given } = only(options, ["timeoutSeconds"]);
      const timeoutSeconds = given === undefined ? undefined : secondsOf(given);
      return { wait: { signals: namesOf(signals), timeoutSeconds } };
    };
    return this.#attempt.make<Received | null>({ kind: "wait", name, members });
  }

  /** Start a run and wait for it. Rejects with `CallFailed` unless it completes. */
  child<Output = unknown>(name: string, workflow: string, params = {}): Call<Child<Output>> {
    const members = () => {
      if (typeof workflow !== "string" || !isObject(params)) {
        throw new TypeError("it takes a workflow's id, and parameters that are an object");
      }
      return { workflow: { id: workflow, params } };
    };
    return this.#attempt.make({ kind: "workflow", name, members });
  }

  /** An address for each signal, which gives it to the next `wait` of this name. */
  links<Signal extends string>(
    name: string,
    signals: Signal | readonly Signal[],
  ): Call<Record<Signal, string>> {
    const members = () => ({ links: { signals: namesOf(signals) } });
    return this.#attempt.make({ kind: "links", name, members });
  }
}

/** Plain JavaScript has no checker, and a misspelt timeout would wait for ever. */
function only<T extends object>(options: T, known: string[], what = "its last argument"): T {
  if (!isObject(options) || Object.keys(options).some((key) => !known.includes(key))) {
    throw new TypeError(`${what} is an object that may have ${known.join(", ")}`);
  }
  return options;
}

function secondsOf(seconds: number): number {
  if (!Number.isFinite(seconds)) throw new TypeError(`${seconds} is not a number of seconds`);
  return Math.max(seconds, 0); // What is left of a time that has passed is nothing.
}

function namesOf(signals: Signals): string[] {
  const names = [...new Set([signals].flat())];
  if (!names.length || names.some((name) => typeof name !== "string")) {
    throw new TypeError("it takes the name of a signal, or a list of names");
  }
  return names;
}
