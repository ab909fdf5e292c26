import assert from "node:assert/strict";
import { test } from "node:test";
import { parseJson, stringifyJson } from "foliot-sdk";

test("integers are exact on both sides of 2^53", () => {
  const text =
    "[9007199254740991,9007199254740992,-9007199254740993,123456789012345678901234567890]";
  const values = [2 ** 53 - 1, 2n ** 53n, -(2n ** 53n) - 1n, 123456789012345678901234567890n];
  assert.deepEqual(parseJson(text), values);
  assert.equal(stringifyJson(values), text);
});

test("digits in text, keys and fractions are left alone", () => {
  const long = "12345678901234567890";
  const value = { [long]: long, 'a"\\': [`"${long}`, `\\`, `\\" ${long} `], n: BigInt(long) };
  assert.deepEqual(parseJson(stringifyJson(value)), value);
  const floats = `[0.${long},${long}.5,${long}e-3,1e-${long}]`;
  assert.deepEqual(parseJson(floats), JSON.parse(floats));
  assert.throws(() => parseJson(`{${long}: 1}`), SyntaxError);
});

test("a number past 2^53 stays a float", () => {
  assert.equal(stringifyJson([1e18, -(2 ** 60)]), "[1e+18,-1.152921504606847e+18]");
  assert.deepEqual(parseJson("[1e+18]"), [1e18]);
});

test("a long text with many escapes is read", () => {
  const value = ['"\\'.repeat(100_000), 2n ** 64n];
  assert.deepEqual(parseJson(stringifyJson(value)), value);
});

test("what JSON would lose is refused by name", () => {
  const lost = [NaN, new Map(), new Set(), new Date(NaN), new Error(), () => 1, "\ud800"];
  for (const value of [...lost, Promise.resolve(), new Uint8Array(1), Symbol()]) {
    assert.throws(() => stringifyJson({ a: [{ here: value }] }), /^TypeError: "here" is /);
  }
  const kept = { at: new Date(0), gone: undefined, emoji: "😀" };
  assert.equal(stringifyJson(kept), '{"at":"1970-01-01T00:00:00.000Z","emoji":"😀"}');
});
