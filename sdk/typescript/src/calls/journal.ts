// A task's calls during one attempt: what Foliot has, and what it has yet to be told.
import type * as api from "../client/api.js";
import { messageOf } from "../errors.js";
import { sizeOf, throughJson } from "../json.js";
import { type Entry, isFailed, log, type Outcome, stepOf } from "../outcomes.js";
import { type Ask, keyOf, Pending } from "./call.js";

const ANSWER_BYTES = 2 * 1024 * 1024;
const PRINTABLE_NAME = /^(?: |[^\p{C}\p{Z}]){1,128}$/u;

/** A fault in the step's code, which no retry would mend. */
export class Mistake extends Error {}

export const isResult = (entry: Entry | undefined): boolean =>
  entry !== undefined && ("output" in entry || "error" in entry);

export class Journal {
  readonly records = new Map<string, api.RecordedCall>();
  /** The place of each call in the order of ending. */
  readonly ended = new Map<string, number>();
  readonly unsent = new Map<string, Entry>();
  readonly #counts = new Map<string, number>();

  constructor(readonly task: api.Task) {
    this.learn(task.calls ?? []);
  }

  /** Returns the keys of those that have newly ended. */
  learn(records: api.RecordedCall[]): string[] {
    const news = [];
    for (const record of records) {
      const key = keyOf(record.name, record.n, record.kind);
      if (this.ended.has(key)) continue;
      this.records.set(key, record);
      if (record.status === "completed" || record.status === "failed") {
        this.ended.set(key, this.ended.size);
        news.push(key);
      }
    }
    return news;
  }

  /** Count a call, and check it. Throws a `Mistake`. */
  open(ask: Ask): Pending {
    const { name, kind } = ask;
    if (typeof name !== "string" || !PRINTABLE_NAME.test(name)) {
      throw new Mistake(
        "a call's first argument is its name, of 1 to 128 printable characters, " +
          `not ${JSON.stringify(messageOf(name).slice(0, 150))}.`,
      );
    }
    const call = new Pending(ask, (this.#counts.get(name) ?? 0) + 1);
    if (kind !== "links") this.#counts.set(name, call.n);
    const record = this.records.get(call.key);
    if (record && record.kind !== kind) {
      const [was, is] = [record.kind, kind].map((each) => each.replace("workflow", "child"));
      throw new Mistake(
        `${call.key} was recorded as a ${was}, and is now a ${is}. ` +
          "Give the new call another name, or rewind the run to that call.",
      );
    }
    if (!record || (kind === "run" && !this.ended.has(call.key))) this.#fill(call);
    return call;
  }

  #fill(call: Pending): void {
    try {
      call.members = throughJson(call.ask.members()) as Pending["members"];
    } catch (error) {
      throw new Mistake(`${call.key} cannot be made: ${messageOf(error)}.`);
    }
    const declared = this.task.signals ?? [];
    const named = (call.members.wait ?? call.members.links)?.signals ?? [];
    const unknown = named.find((signal) => !declared.includes(signal));
    if (unknown !== undefined) {
      throw new Mistake(
        `${call.key} names the signal '${unknown}', which step '${this.task.step}' does not ` +
          `declare. Give the step \`signals: [${[...declared, unknown].join(", ")}]\` in the ` +
          "workflow's file.",
      );
    }
  }

  /** The unsent entries that fit in one request or answer, in order. */
  batch(room = ANSWER_BYTES): Map<string, Entry> {
    const taken = new Map<string, Entry>();
    let size = 0;
    for (const [key, entry] of this.unsent) {
      size += sizeOf(entry) + 1;
      if (size > room && taken.size) break;
      taken.set(key, entry);
    }
    return taken;
  }

  handBack(open: Iterable<Pending>): Outcome {
    const listed = [...open].filter((call) => call.ask.work || this.records.has(call.key));
    const entries = this.batch(ANSWER_BYTES - sizeOf(listed.map((call) => call.entry)));
    if ([...this.unsent].some(([key, entry]) => isResult(entry) && !entries.has(key))) {
      log(
        `the results of ${stepOf(this.task)} do not fit in one answer, so some of its calls ` +
          "will run again. With a client, each is recorded as it ends.",
      );
    }
    const others = listed.filter((call) => !entries.has(call.key)).map((call) => call.entry);
    return { calls: [...entries.values(), ...others], resume: true };
  }

  /** A last answer also carries the runs that ended unrecorded, as far as they fit. */
  withResults(outcome: Outcome): Outcome {
    if (outcome === "deferred" || !this.unsent.size) return outcome;
    const room = ANSWER_BYTES - (isFailed(outcome) ? 0 : sizeOf(outcome));
    const calls = [...this.batch(room).values()].filter(isResult);
    return calls.length && sizeOf(calls) <= room ? { ...outcome, calls } : outcome;
  }
}
