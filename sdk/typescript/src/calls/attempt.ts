// One attempt of a task.
//
// The function only makes calls and waits. One loop decides, each time that the function has come
// to rest, to do the first of these that it can: give out the next result, in the recorded order;
// start what is new; record what has ended; hand the task back. So a replay takes the path that
// the first send took.
import { AsyncLocalStorage, createHook } from "node:async_hooks";
import { setImmediate as rest } from "node:timers/promises";
import { Bell, now } from "../bell.js";
import type * as api from "../client/api.js";
import { isRefusal, messageOf } from "../errors.js";
import { failed, log, type Outcome, returned, stepOf, thrown } from "../outcomes.js";
import { type StepFunction, Task } from "../task.js";
import { type Ask, type Call, keyOf, Pending } from "./call.js";
import { isResult, Journal, Mistake } from "./journal.js";
import { work } from "./work.js";

/** How long a step is waited for, once it has been told that its attempt is over. */
const CLEAN_UP_SECONDS = 2;
/** How long a branch that went on to await something other than a call holds up a hand-back. */
const BUSY_SECONDS = 5;
/** How long a replay waits for the function to reach a call that it made last time. */
const MISSING_SECONDS = 1;
const POLL_SECONDS = 1;

const running = new AsyncLocalStorage<{ attempt: Attempt; isInCall: boolean }>();

export class Attempt {
  readonly #journal: Journal;
  readonly #seconds: number;
  readonly #began = now();
  readonly #bell = new Bell();
  readonly #over = new AbortController();
  readonly #made = new Map<string, Pending>();
  /** Made, and neither given its result nor abandoned. */
  readonly #open = new Set<Pending>();
  readonly #awaited = new Set<Pending>();
  readonly #working = new Set<Pending>();
  #new: Pending[] = [];
  /** Those that have ended, the first to end last. */
  #ready: Pending[] = [];
  #isSorted = true;
  #nextPlace = 0;
  #turn = 0;
  #client: () => api.Client | undefined;
  #mayProceed = true;
  #hasTried = false;
  #busyUntil = 0;
  #missingUntil: number | undefined;
  /** Set while the function acts on a result, with other calls awaited. */
  #onAwait: (() => void) | undefined;
  #cleanUp: NodeJS.Timeout | undefined;
  /** What the function returned or threw. */
  #ending: Outcome | undefined;
  /** Once set, it is the outcome, whatever the function goes on to do. */
  #verdict: Outcome | undefined;

  /** About `seconds` are left. `client` is asked for only if the function makes a call. */
  constructor(task: api.Task, seconds: number, client: () => api.Client | undefined) {
    this.#journal = new Journal(task);
    this.#seconds = Math.max(seconds, 1);
    this.#client = client;
  }

  get abandoned(): AbortSignal {
    return this.#over.signal;
  }

  /** Tell the function that its attempt is over, and soon stop waiting for it. */
  abandon(): void {
    if (this.#verdict || this.abandoned.aborted) return;
    this.#abort();
    this.#cleanUp = setTimeout(() => {
      log(`${stepOf(this.#journal.task)} has outlived its attempt, and is no longer waited for`);
      this.#stop(this.#ending ?? failed("the step was still running when its attempt ended", true));
    }, CLEAN_UP_SECONDS * 1000);
  }

  async run(step: StepFunction): Promise<Outcome> {
    const json = this.#journal.task;
    const task = new Task(json, this);
    running
      .run({ attempt: this, isInCall: false }, async () => step(task))
      .then((output) => returned(output, task.statePatch, json))
      .catch((error) => this.#verdict ?? thrown(error, stepOf(json)))
      .catch(() => failed("the step threw something that cannot be shown", true))
      .then((outcome) => {
        this.#ending = outcome;
        this.#bell.ring();
      });
    while (!this.#verdict) {
      await rest();
      if (!this.#verdict) await this.#decide();
    }
    clearTimeout(this.#cleanUp);
    if (!this.#ending) this.#abort();
    return this.#verdict;
  }

  make<T>(ask: Ask): Call<T> {
    this.refuseInsideCall(
      () =>
        `call '${messageOf(ask.name)}' was made inside another call, which a replay does not ` +
        "enter. Make it from the step, or call the outer function without task.run.",
    );
    try {
      if (!this.#verdict) return this.#add(this.#journal.open(ask)) as Pending<T>;
    } catch (mistake) {
      this.#refuse(messageOf(mistake));
    }
    return new Pending<T>(ask, 0); // It never settles, so no `catch` or `finally` can go on.
  }

  refuseInsideCall(message: () => string): void {
    const place = running.getStore();
    if (place?.attempt === this && place.isInCall) this.#refuse(message());
  }

  #add(call: Pending): Pending {
    const same = this.#made.get(call.key); // Links may be asked for twice.
    if (same) return same;
    this.#checkOrder(call);
    this.#made.set(call.key, call);
    this.#open.add(call);
    if (this.#journal.ended.has(call.key)) this.#makeReady(call);
    else this.#new.push(call);
    call.onAwait = () => {
      if (this.#open.has(call)) this.#awaited.add(call);
      if (this.#onAwait) this.#onAwait();
      else this.#busyUntil = 0; // The branch that was busy has come back.
      this.#bell.ring();
    };
    call.onAbandon = () => {
      for (const calls of [this.#open, this.#awaited, this.#working]) calls.delete(call);
      if (!isResult(this.#journal.unsent.get(call.key))) this.#journal.unsent.delete(call.key);
      call.control?.abort();
      this.#bell.ring();
    };
    this.#bell.ring();
    return call;
  }

  /**
   * Branches may share a name if their order is the same on a replay: they make their calls in one
   * turn of the event loop, or each on being given a result. Throws a `Mistake`.
   */
  #checkOrder(call: Pending): void {
    const { name, kind } = call.ask;
    call.turn = this.#turn;
    queueMicrotask(() => process.nextTick(() => this.#turn++));
    const before = this.#made.get(keyOf(name, call.n - 1, kind));
    const isRival = before && this.#awaited.has(before) && before.turn !== call.turn;
    // Sleeps have no results to mix up, and one that lost a race is often left open.
    if (isRival && !this.#onAwait && kind !== "sleep") {
      throw new Mistake(
        `the name '${name}' is used in two branches that await other things than calls, so a ` +
          "replay could mix up their results. Give each branch names of its own. If " +
          `${before.key} has lost a race, abandon() it.`,
      );
    }
  }

  async #decide(): Promise<unknown> {
    if (this.#ending) {
      // Runs that the function left under way are finished, to be recorded.
      return this.#working.size ? this.#bell.wait() : this.#end(this.#ending);
    }
    if (this.#ready.length) return this.#giveResult();
    this.#startNew();
    if (this.#verdict) return;
    const client = this.#open.size || this.#journal.unsent.size ? this.#client() : undefined;
    if (client && this.#journal.unsent.size) return this.#record(client);
    const patience = this.#working.size || !this.#awaited.size ? Infinity : this.#patience();
    if (patience <= 0) {
      this.#verdict = this.#journal.handBack(this.#open);
    } else if (client && this.#open.size > this.#working.size && patience > POLL_SECONDS) {
      // To learn of a sleep or a wait that has ended.
      if (!(await this.#bell.wait(POLL_SECONDS))) await this.#record(client);
    } else {
      await this.#bell.wait(patience);
    }
    return;
  }

  /** How long the function may yet make another call without being given a result. */
  #patience(): number {
    const isMissing = [...this.#journal.records.keys()].some((key) => !this.#made.has(key));
    return Math.max(this.#busyUntil - now(), isMissing ? this.#patienceForMissing() : 0);
  }

  /** Spent once in a send, since the call may simply be gone from the code. */
  #patienceForMissing(): number {
    this.#missingUntil ??= this.#inGoodTime(MISSING_SECONDS);
    return this.#missingUntil - now();
  }

  #inGoodTime(seconds: number): number {
    return now() + Math.min(seconds, (this.#began + this.#seconds - now()) / 2);
  }

  #makeReady(call: Pending): void {
    this.#ready.push(call);
    this.#isSorted = false;
  }

  async #giveResult(): Promise<unknown> {
    const { ended, records } = this.#journal;
    const placeOf = (call: Pending) => ended.get(call.key) as number;
    if (!this.#isSorted) this.#ready.sort((a, b) => placeOf(b) - placeOf(a));
    this.#isSorted = true;
    const call = this.#ready.at(-1) as Pending;
    const patience = placeOf(call) > this.#nextPlace ? this.#patienceForMissing() : 0;
    if (patience > 0) return this.#bell.wait(patience);
    this.#ready.pop();
    this.#nextPlace = Math.max(this.#nextPlace, placeOf(call) + 1);
    this.#open.delete(call);
    this.#awaited.delete(call);
    call.settle(records.get(call.key) as api.RecordedCall);
    return this.#awaited.size ? this.#watchWhatFollows() : undefined;
  }

  /**
   * Other calls are still awaited. After `Promise.all` the function waits for them, but after
   * `Promise.race` it may have gone on to other work, and must not be handed back. Only then
   * does it start something asynchronous and await no call.
   */
  async #watchWhatFollows(): Promise<void> {
    let [hasStarted, hasAwaited] = [false, false];
    const init = () => {
      hasStarted ||= running.getStore()?.attempt === this && !running.getStore()?.isInCall;
    };
    const hook = createHook({ init }).enable();
    this.#onAwait = () => {
      hasAwaited = true;
    };
    await rest();
    hook.disable();
    this.#onAwait = undefined;
    if (hasStarted && !hasAwaited) this.#busyUntil = this.#inGoodTime(BUSY_SECONDS);
  }

  #startNew(): void {
    const { records, unsent } = this.#journal;
    for (const call of this.#new.splice(0)) {
      const status = records.get(call.key)?.status;
      if (call.isAbandoned || this.#verdict) continue;
      if (!call.ask.work) {
        if (!status) unsent.set(call.key, { ...call.entry, ...call.members });
      } else if ((status ?? "due") === "due" && this.#mayBegin()) {
        void this.#work(call);
      }
    }
  }

  /** A send's first run always has the time, or none might. */
  #mayBegin(): boolean {
    const isLate = this.#hasTried && now() > this.#began + this.#seconds / 2;
    return this.#mayProceed && !isLate && !this.abandoned.aborted;
  }

  async #work(call: Pending): Promise<void> {
    this.#hasTried = true;
    this.#working.add(call);
    call.control = new AbortController();
    try {
      const place = { attempt: this, isInCall: true };
      const entry = await running.run(place, work, call, this.#journal, call.control.signal);
      if (entry) this.#journal.unsent.set(call.key, entry);
    } catch (mistake) {
      this.#refuse(messageOf(mistake));
    }
    this.#working.delete(call);
    this.#bell.ring();
  }

  /** Never sent again, since a second reply would lack the news that a lost one had. */
  async #record(client: api.Client): Promise<void> {
    const journal = this.#journal;
    const { appId, taskId, attemptToken } = journal.task;
    const batch = journal.batch();
    try {
      const reply = await client.recordCalls(
        { appId, taskId, attemptToken, calls: [...batch.values()] },
        // If the route does not answer, there must be time left to hand the calls back.
        { timeoutSeconds: Math.min(client.timeoutSeconds, this.#seconds / 4) },
      );
      for (const key of batch.keys()) journal.unsent.delete(key);
      this.#mayProceed = reply.proceed;
      for (const key of journal.learn(reply.calls)) {
        const call = this.#made.get(key);
        if (call) this.#makeReady(call);
      }
    } catch (error) {
      log(`the calls of task ${taskId} go in its answer instead: ${messageOf(error)}`);
      this.#client = () => undefined;
      if (isRefusal(error, 409)) this.abandon();
    }
  }

  #end(outcome: Outcome): void {
    const isForgotten = (call: Pending) =>
      !call.isAwaited && !call.isAbandoned && !this.#journal.records.has(call.key);
    const hasReturned = outcome !== "deferred" && "output" in outcome;
    const forgotten = hasReturned && this.#new.find(isForgotten);
    if (forgotten) this.#refuse(`${forgotten.key} was never awaited. Await each call.`);
    this.#stop(outcome);
  }

  /** Fail the step for good, for a mistake in its code. */
  #refuse(message: string): void {
    if (!this.#verdict) log(`${stepOf(this.#journal.task)}: ${message}`);
    this.#stop(failed(message, false));
  }

  #stop(outcome: Outcome): void {
    this.#verdict ??= this.#journal.withResults(outcome);
    this.#bell.ring();
  }

  #abort(): void {
    this.#over.abort();
    for (const call of this.#working) call.control?.abort();
  }
}
