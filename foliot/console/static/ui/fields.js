// A dialog's fields. Each has an element, and reads its own value.

import { h } from "../lib/dom.js";
import { parse } from "../lib/json.js";
import { options } from "./parts.js";

function field(name, title, control, hint, read) {
  const element = h(
    "div.field",
    h("label", h("span", title), control),
    hint && h("small.muted", hint),
  );
  return { name, title, element, control, read: () => read(control.value) };
}

export function textField(name, title, { hint, ...props } = {}) {
  const control = h("input", { autocomplete: "off", spellcheck: "false", ...props });
  return field(name, title, control, hint, (text) => text.trim() || undefined);
}

export function numberField(name, title, { hint, ...props } = {}) {
  const control = h("input", { type: "number", min: 0, ...props });
  return field(name, title, control, hint, (text) => (text ? Number(text) : undefined));
}

export function choiceField(name, title, choices, { hint, value } = {}) {
  const control = h("select", { "aria-label": title, value }, options(choices));
  return field(name, title, control, hint, (text) => text || undefined);
}

export function jsonField(name, title, { hint, ...props } = {}) {
  const control = h("textarea", { rows: 4, spellcheck: "false", ...props });
  return field(name, title, control, hint, (text) => {
    try {
      return text.trim() ? parse(text.trim()) : undefined;
    } catch (error) {
      throw new Error(`${title} is not JSON: ${error.message}`);
    }
  });
}

/** Typing in it does not make the dialog preview again. */
export const incidental = (given) => ({ ...given, isIncidental: true });

export function reasonField({
  required = false,
  hint = "Kept with the change, beside your name.",
} = {}) {
  return incidental(
    textField("reason", required ? "Reason" : "Reason (optional)", {
      required,
      hint,
      maxlength: 1000,
    }),
  );
}
