// A pull worker: claims tasks, keeps them alive while they run, and answers them.
import { setTimeout as pause } from "node:timers/promises";
import { Bell } from "../bell.js";
import { Attempt } from "../calls/attempt.js";
import type * as api from "../client/api.js";
import { isPassing, isRefusal, messageOf } from "../errors.js";
import { failed, isFailed, log, type Outcome } from "../outcomes.js";
import type { StepFunction } from "../task.js";

// A stop waits for the claim under way: a task given to an abandoned one would sit out its timeout.
const POLL_SECONDS = 1;
const MAX_CLAIM = 100;
const SLOWEST_BEAT_SECONDS = 10;
const FASTEST_BEAT_SECONDS = 0.25;
const TRIES_WHILE_STOPPING = 5;
const STOP_SIGNALS = ["SIGTERM", "SIGINT"] as const;

const secondsLeft = (task: api.Task) => (Date.parse(task.deadline) - Date.now()) / 1000;
const backOff = (failures: number) => Math.min(0.1 * 2 ** failures, 5);
const proofOf = ({ appId, taskId, attemptToken }: api.Task) => ({ appId, taskId, attemptToken });

export class Worker {
  readonly #claims: api.Claim[];
  readonly #functionFor: (task: api.Task) => StepFunction;
  readonly #client: api.Client;
  readonly #concurrency: number;
  readonly #inHand = new Set<Promise<void>>();
  readonly #bell = new Bell();
  #isStopping = false;

  /** @internal */
  constructor(
    claims: api.Claim[],
    functionFor: (task: api.Task) => StepFunction,
    client: api.Client,
    concurrency: number,
  ) {
    if (!Number.isInteger(concurrency) || concurrency < 1) {
      throw new RangeError("concurrency must be a whole number, 1 or more");
    }
    if (!claims.length) throw new Error("there are no steps. Define them before the worker.");
    this.#claims = claims;
    this.#functionFor = functionFor;
    this.#client = client;
    this.#concurrency = concurrency;
  }

  /**
   * Work until `stop`, SIGTERM or SIGINT, and then finish the tasks in hand.
   * Outlasts an outage of the server. Rejects if the server refuses the credential or the app.
   */
  async run(): Promise<void> {
    const stop = () => {
      // A second signal ends the process as it would have.
      for (const signal of STOP_SIGNALS) process.off(signal, stop);
      this.stop();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
    try {
      await this.#claimUntilStopped();
    } finally {
      stop();
      const { size } = this.#inHand;
      if (size) log(`stopping, once the tasks in hand (${size}) have ended`);
      await Promise.all(this.#inHand);
    }
  }

  /** Claim no more. It returns at once, and `run` when the tasks in hand have ended. */
  stop(): void {
    this.#isStopping = true;
    this.#bell.ring();
  }

  async #claimUntilStopped(): Promise<void> {
    // A claim names one workflow or none, so the groups of steps take turns.
    const groups = this.#claims.length;
    let [turn, emptyClaims, failures] = [0, 0, 0];
    while (!this.#isStopping) {
      const max = Math.min(this.#concurrency - this.#inHand.size, MAX_CLAIM);
      if (max === 0) {
        await this.#bell.wait();
        continue;
      }
      const waitSeconds = emptyClaims >= groups - 1 ? POLL_SECONDS / groups : 0;
      try {
        const claim = { ...this.#claims[turn++ % groups], max, waitSeconds };
        const { items } = await this.#client.claimTasks(claim);
        [failures, emptyClaims] = [0, items.length ? 0 : emptyClaims + 1];
        for (const task of items) this.#take(task);
      } catch (error) {
        if (!isPassing(error)) throw error;
        log(`cannot claim tasks, and will try again: ${messageOf(error)}`);
        if (!this.#isStopping) await this.#bell.wait(backOff(++failures));
      }
    }
  }

  #take(task: api.Task): void {
    const doing = this.#do(task).finally(() => {
      this.#inHand.delete(doing);
      this.#bell.ring();
    });
    this.#inHand.add(doing);
  }

  async #do(task: api.Task): Promise<void> {
    const attempt = new Attempt(task, secondsLeft(task), () => this.#client);
    const answered = new AbortController();
    void this.#watch(task, attempt, answered.signal);
    await this.#deliver(task, await attempt.run(this.#functionFor(task)));
    answered.abort();
  }

  /** A step without heartbeat_seconds gets a slow beat, to learn of a cancellation. */
  async #watch(task: api.Task, attempt: Attempt, signal: AbortSignal): Promise<void> {
    const interval = Math.min((task.heartbeatSeconds ?? Infinity) / 3, SLOWEST_BEAT_SECONDS);
    const options = { signal, timeoutSeconds: Math.max(interval, 1) };
    for (;;) {
      // One beat falls on the deadline. If the server's clock is behind, they then slow down.
      const toDeadline = Math.max(Math.abs(secondsLeft(task)), FASTEST_BEAT_SECONDS);
      try {
        await pause(Math.min(interval, toDeadline) * 1000, null, { signal });
        await this.#client.sendHeartbeat(proofOf(task), options);
      } catch (error) {
        if (signal.aborted) return;
        // This machine's clock decides only if the server cannot.
        if (isRefusal(error, 404, 409) || secondsLeft(task) <= 0) return attempt.abandon();
        log(`a heartbeat of task ${task.taskId} failed: ${messageOf(error)}`);
      }
    }
  }

  /** Also for an abandoned task: the answer frees its place under a limit. */
  async #deliver(task: api.Task, outcome: Outcome): Promise<void> {
    if (outcome === "deferred") return;
    for (let tries = 1; ; tries++) {
      try {
        if (isFailed(outcome)) await this.#client.failTask({ ...proofOf(task), ...outcome });
        else await this.#client.completeTask({ ...proofOf(task), ...outcome });
        return;
      } catch (error) {
        const why = messageOf(error);
        if (!isFailed(outcome) && isRefusal(error, 400, 413)) {
          return this.#deliver(task, failed(`the step's result was refused: ${why}`, false));
        }
        const isLate = secondsLeft(task) < 0 || (this.#isStopping && tries >= TRIES_WHILE_STOPPING);
        if (!isPassing(error) || isLate) {
          return log(`the answer to task ${task.taskId} was not recorded: ${why}`);
        }
        await pause(backOff(tries) * 1000);
      }
    }
  }
}
