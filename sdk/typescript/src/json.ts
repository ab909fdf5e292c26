// JSON in which integers past 2^53 are bigints, and the merge patches of a run's state.
import { randomUUID } from "node:crypto";

/** What a value of type T is once it has been through JSON. */
export type AsJson<T> = unknown extends T
  ? T
  : T extends { toJSON(): infer Written }
    ? AsJson<Written>
    : T extends bigint
      ? number | bigint
      : T extends string | number | boolean | null
        ? T
        : T extends readonly unknown[]
          ? { [K in keyof T]: AsJson<T[K]> }
          : T extends object
            ? { [K in keyof T]: AsJson<Exclude<T[K], undefined>> | Extract<T[K], undefined> }
            : null;

export type JsonObject = Record<string, unknown>;

// Node 20 neither shows a reviver a number's digits nor lets a replacer give any. So long numbers
// cross as strings that begin with this, which is never sent and so cannot be in the data.
const MARK = randomUUID();
const MARKED = new RegExp(`"${MARK}([^"]+)"`, "g");
const TOKENS = /\\.|"|-?\d[\d.eE+-]*/g;

/** As `JSON.parse`, but an integer that a number cannot hold exactly becomes a bigint. */
export function parseJson(text: string): unknown {
  const rounded: unknown = JSON.parse(text);
  if (!/\d{16}/.test(text)) return rounded;
  let isInString = false;
  const marked = text.replace(TOKENS, (token) => {
    if (token === '"') isInString = !isInString;
    const isLong = !isInString && /^-?\d{16,}$/.test(token) && !Number.isSafeInteger(+token);
    return isLong ? `"${MARK}${token}"` : token;
  });
  if (marked.length === text.length) return rounded;
  return JSON.parse(marked, (_, value) =>
    typeof value === "string" && value.startsWith(MARK) ? BigInt(value.slice(MARK.length)) : value,
  );
}

/** As `JSON.stringify`, but it writes bigints, and throws for what that would silently lose. */
export function stringifyJson(value: unknown): string {
  return JSON.stringify(value ?? null, replacer).replace(MARKED, "$1");
}

function replacer(this: JsonObject, key: string, value: unknown): unknown {
  const refuse = (what: string) => {
    throw new TypeError(`${key ? `${JSON.stringify(key.slice(0, 100))} is` : "it is"} ${what}`);
  };
  const original = this[key]; // As it was before its `toJSON`.
  if (typeof original === "bigint") return MARK + original;
  if (original instanceof Date && value === null) refuse("an invalid Date");
  if (/\p{Surrogate}/u.test(typeof value === "string" ? `${key} ${value}` : key)) {
    refuse("text with half of a surrogate pair");
  }
  if (typeof value === "number") {
    if (!Number.isFinite(value)) refuse(String(value));
    // Written out in digits, it would pass for an exact integer.
    if (Math.abs(value) > Number.MAX_SAFE_INTEGER) return MARK + value.toExponential();
  } else if (value !== null && ["object", "function", "symbol"].includes(typeof value)) {
    const kind = Object.prototype.toString.call(value).slice("[object ".length, -1);
    if (kind !== "Object" && kind !== "Array") refuse(`of the type ${kind}`);
  }
  return value;
}

export const throughJson = (value: unknown): unknown => parseJson(stringifyJson(value));

export const sizeOf = (value: unknown): number => Buffer.byteLength(stringifyJson(value));

export function isObject(value: unknown): value is JsonObject {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

// Maps, because a key such as "__proto__" is data here.
const membersOf = (value: unknown) => new Map(isObject(value) ? Object.entries(value) : []);

export function merged(target: unknown, patch: unknown): unknown {
  if (!isObject(patch)) return patch;
  const result = membersOf(target);
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) result.delete(key);
    else result.set(key, merged(result.get(key), value));
  }
  return Object.fromEntries(result);
}

/** One merge patch that does to `target` what these two would in turn. */
export function combined(first: unknown, second: unknown, target: unknown): unknown {
  if (!isObject(second)) return second;
  const [both, members] = [membersOf(first), membersOf(target)];
  // An object that the first did away with must not get its old members back.
  if (!isObject(first)) for (const key of members.keys()) both.set(key, null);
  for (const [key, value] of Object.entries(second)) {
    both.set(key, combined(both.has(key) ? both.get(key) : {}, value, members.get(key)));
  }
  return Object.fromEntries(both);
}
