import type * as api from "../client/api.js";
import { CallFailed } from "../errors.js";
import type { Entry } from "../outcomes.js";

/** As a step's `retry`, which gives whatever is left out. */
export interface RetryPolicy {
  maxAttempts?: number;
  backoff?: "exponential" | "fixed";
  baseDelayMs?: number;
  maxDelayMs?: number;
}

/** What the function of `task.run` is given. */
export interface CallAttempt {
  /** The idempotency key of whatever the call does: the same in every attempt. */
  id: string;
  name: string;
  n: number;
  attempt: number;
  /** Aborted once its result is no longer wanted. */
  abandoned: AbortSignal;
}

export interface Received<Payload = unknown> {
  signal: string;
  payload: Payload;
}

export interface Child<Output = unknown> {
  runId: string;
  state: Record<string, unknown>;
  output?: Output;
}

/** It starts when it is made, and never settles in a send that hands the task back. */
export interface Call<T> extends Promise<T> {
  /** Stop waiting for it, as for the loser of a race. It then never settles. */
  abandon(): void;
}

/** What a function asks for. */
export interface Ask {
  kind: api.RecordedCall["kind"];
  name: string;
  /** Those of its entry. Not called on a replay. Throws for a bad argument. */
  members(): Omit<Entry, "name" | "n">;
  work?: (call: CallAttempt) => unknown;
}

/** A `links` call has the number of its wait, and is counted apart. */
export function keyOf(name: string, n: number, kind: Ask["kind"]): string {
  return `${kind === "links" ? "links" : "call"} '${name}' #${n}`;
}

/** No native promise, since `await` would then not show that the function waits for it. */
export class Pending<T = unknown> implements Call<T> {
  readonly [Symbol.toStringTag] = "Promise";
  readonly key: string;
  members: ReturnType<Ask["members"]> = {};
  /** Of the event loop, in which it was made. */
  turn = 0;
  isAwaited = false;
  isAbandoned = false;
  /** Of a run that has begun. */
  control: AbortController | undefined;
  onAwait = () => {};
  onAbandon = () => {};
  readonly #result: Promise<T>;
  #resolve: (output: T) => void = () => {};
  #reject: (error: CallFailed) => void = () => {};

  constructor(
    readonly ask: Ask,
    readonly n: number,
  ) {
    this.key = keyOf(ask.name, n, ask.kind);
    this.#result = new Promise((resolve, reject) => {
      this.#resolve = resolve;
      this.#reject = reject;
    });
    this.#result.catch(() => {}); // A failure that is awaited later must not end the process.
  }

  /** Says that the call is still awaited, or that a run is ready to start. */
  get entry(): { name: string; n: number } {
    return { name: this.ask.name, n: this.n };
  }

  /** Always from the record, so that the first time and a replay cannot differ. */
  settle({ status, output, error }: api.RecordedCall): void {
    if (this.isAbandoned) return;
    if (status === "completed") this.#resolve(output as T);
    else this.#reject(new CallFailed(this.entry, error?.class ?? "", error?.message ?? ""));
  }

  abandon(): void {
    this.isAbandoned = true;
    this.onAbandon();
  }

  // biome-ignore lint/suspicious/noThenProperty: it is meant to be awaited.
  readonly then: Promise<T>["then"] = (fulfilled, rejected) => {
    this.isAwaited = true;
    this.onAwait();
    return this.#result.then(fulfilled, rejected);
  };

  readonly catch: Promise<T>["catch"] = (rejected) => this.then(undefined, rejected);

  readonly finally: Promise<T>["finally"] = (settled) => this.then().finally(settled);
}
