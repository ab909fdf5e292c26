// Calling a run's function, and writing down what came of it.
import { messageOf } from "../errors.js";
import { parseJson, stringifyJson } from "../json.js";
import { type Entry, stepOf, thrown } from "../outcomes.js";
import type { Pending } from "./call.js";
import { type Journal, Mistake } from "./journal.js";

const MAX_OUTPUT_BYTES = 1024 * 1024;

/** Throws a `Mistake`. Gives nothing for a function that was stopped by `abandoned`. */
export async function work(
  call: Pending,
  { task, records }: Journal,
  abandoned: AbortSignal,
): Promise<Entry | undefined> {
  const { name, n } = call.entry;
  const { id = `${task.taskId}:${name}:${n}`, attempts = 0 } = records.get(call.key) ?? {};
  let output: unknown;
  try {
    output = await call.ask.work?.({ id, name, n, attempt: attempts + 1, abandoned });
  } catch (error) {
    if (abandoned.aborted) return undefined;
    const outcome = thrown(error, `${call.key} of ${stepOf(task)}`);
    if (outcome === "deferred") {
      throw new Mistake(
        `${call.key} threw Defer, which only a step can. ` +
          "To wait for something outside, use task.wait.",
      );
    }
    const { call: _, ...failure } = outcome.error;
    return { name, n, error: failure, ...call.members };
  }
  return { name, n, output: checked(output, call.key) };
}

function checked(output: unknown, key: string): unknown {
  let text: string;
  try {
    text = stringifyJson(output);
  } catch (error) {
    throw new Mistake(
      `the output of ${key} is not JSON: ${messageOf(error)}. ` +
        "Return only what the step needs of it.",
    );
  }
  const size = Buffer.byteLength(text);
  if (size > MAX_OUTPUT_BYTES) {
    throw new Mistake(
      `the output of ${key} is ${size.toLocaleString("en")} bytes, over the limit of 1 MiB. ` +
        "Store it elsewhere, and return where it is.",
    );
  }
  return parseJson(text);
}
