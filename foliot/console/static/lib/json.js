// JSON whose numbers keep every digit: one that a double would alter stays as its own text.

export const keepsDigits = "rawJSON" in JSON;

export function parse(text) {
  return JSON.parse(text, (_, value, { source }) =>
    typeof value === "number" && String(value) !== source ? JSON.rawJSON(source) : value,
  );
}

export const pretty = (value) => JSON.stringify(value, null, 2);

export function isObject(value) {
  return (
    value !== null && typeof value === "object" && !Array.isArray(value) && !JSON.isRawJSON(value)
  );
}

const significant = (number) => number.replace(/e.*|\D/gi, "").replace(/^0+|0+$/g, "");

/** Foliot keeps a whole number exactly, and any other as a double. */
export function refuseRounding(value) {
  if (JSON.isRawJSON(value)) {
    const [typed, kept] = [value.rawJSON, String(Number(value.rawJSON))];
    if (/[.e]/i.test(typed) && significant(typed) !== significant(kept)) {
      throw new Error(`${typed} would be saved as ${kept}. To keep every digit, put it in quotes.`);
    }
  } else if (value !== null && typeof value === "object") {
    for (const inner of Object.values(value)) refuseRounding(inner);
  }
  return value;
}

/** The JSON Merge Patch that turns `before` into `after`. */
export function mergePatch(before, after) {
  const changes = Object.keys(before)
    .filter((name) => !Object.hasOwn(after, name))
    .map((name) => [name, null]);
  for (const [name, value] of Object.entries(after)) {
    const old = Object.hasOwn(before, name) ? before[name] : undefined;
    if (JSON.stringify(old) === JSON.stringify(value)) continue;
    if (value === null) {
      throw new Error(`"${name}" cannot be set to null. Remove it, or give it another value.`);
    }
    changes.push([name, isObject(value) ? mergePatch(isObject(old) ? old : {}, value) : value]);
  }
  return Object.fromEntries(changes);
}
