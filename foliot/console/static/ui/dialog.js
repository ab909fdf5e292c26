// Every change is made through one of these: it previews, asks, and says what came of it.

import { h, render } from "../lib/dom.js";
import { button, copyable, muted, problem, toast } from "./parts.js";

const TYPING_PAUSE_MS = 300;

function show(title, ...children) {
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove() },
    h("h2", title),
    children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * `preview(values, isCurrent)` gives what would happen, and the button waits for it.
 * `submit(values)` does it, and may give a message. A field with `when(name => text)` shows only then.
 */
export function ask({ title, intro, fields = [], preview, submit, verb = title, isDangerous }) {
  // A second click may come while the first still reads what its dialog needs.
  if (document.querySelector("dialog[open]")) return;
  const previewArea = h("div.preview", { "aria-live": "polite", hidden: !preview });
  const errorArea = h("div.errors");
  const confirm = h("button", { type: "submit", class: isDangerous ? "danger" : "primary" }, verb);
  const textOf = (name) => fields.find((field) => field.name === name).control.value;
  const isShown = (field) => field.when?.(textOf) ?? true;
  const values = () =>
    Object.fromEntries(fields.filter(isShown).map((field) => [field.name, field.read()]));
  let turn = 0;
  let isSending = false;

  async function look(delay) {
    const mine = ++turn;
    const isCurrent = () => mine === turn && dialog.open;
    for (const field of fields) field.element.hidden = field.control.disabled = !isShown(field);
    render(errorArea);
    if (!preview) return;
    confirm.disabled = true;
    const blank = fields.find((field) => field.control.validity.valueMissing && isShown(field));
    if (blank) return render(previewArea, muted(`Fill in “${blank.title}” for a preview.`));
    if (!previewArea.hasChildNodes()) render(previewArea, muted("Working out what would happen…"));
    await new Promise((resolve) => setTimeout(resolve, delay));
    try {
      const outcome = isCurrent() && (await preview(values(), isCurrent));
      if (!isCurrent()) return;
      render(previewArea, outcome);
      confirm.disabled = false;
    } catch (error) {
      if (isCurrent()) render(previewArea, problem(error.message));
    }
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    isSending = true;
    // Not disabled, which would drop the keyboard's focus out of the dialog.
    confirm.ariaDisabled = true;
    try {
      const message = await submit(values());
      dialog.close();
      if (message) toast(message);
    } catch (error) {
      if (dialog.open) render(errorArea, problem(error.message));
      else toast(error.message);
    }
    isSending = confirm.ariaDisabled = false;
    dispatchEvent(new Event("changed"));
  }

  for (const field of fields) {
    if (!field.isIncidental) field.control.oninput = () => look(TYPING_PAUSE_MS);
  }
  const dialog = show(
    title,
    h(
      "form",
      { onsubmit },
      intro && h("p.muted", intro),
      previewArea,
      fields.map((field) => field.element),
      errorArea,
      h(
        "footer",
        button("Close", () => dialog.close()),
        confirm,
      ),
    ),
  );
  look(0);
}

/** The secret leaves the page with the dialog. */
export function showSecret(title, advice, secret) {
  const done = button("Done", () => dialog.close(), "primary");
  const dialog = show(
    title,
    h("div.stack", h("p.muted", advice), copyable(secret), h("footer", done)),
  );
}
