// A dialog's fields. Each has an element, and reads its own value.

import { h } from "../lib/dom.js";
import { parse, refuseRounding } from "../lib/json.js";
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

export function linesField(name, title, { hint, ...props } = {}) {
  const control = h("textarea.prose", { rows: 3, ...props });
  return field(name, title, control, hint, (text) => (text.trim() ? text : undefined));
}

/** `check(value)` may refuse it. */
export function jsonField(name, title, { hint, check = refuseRounding, ...props } = {}) {
  const control = h("textarea", { rows: 4, spellcheck: "false", ...props });
  return field(name, title, control, hint, (text) => {
    try {
      return text.trim() ? check(parse(text.trim())) : undefined;
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
      throw new Error(`${title} is not JSON: ${error.message}`);
    }
  });
}

/** A choice between two sentences. The first is offered, and sends nothing; the other is `value`. */
export function eitherField(name, title, usual, other, value = true) {
  const choices = [
    ["", usual],
    ["other", other],
  ];
  const chosen = choiceField(name, title, choices);
  return { ...chosen, read: () => (chosen.read() ? value : undefined) };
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
