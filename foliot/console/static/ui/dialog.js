// Every change is made through one of these: it previews, asks, and says what came of it.

import { ApiError, explain } from "../lib/api.js";
import { h, render } from "../lib/dom.js";
import { pause } from "../lib/pacing.js";
import { memberTitle } from "../lib/words.js";
import { button, copyable, muted, problem, toast } from "./parts.js";

const TYPING_PAUSE_MS = 300;
const SEND_AGAIN =
  "No reply came, so this may have been done. Sending it again is safe: it is done only once. To change it, close this and first look at what happened.";
const GO_AND_LOOK =
  "No reply came, so this may have been done. Close this and look, before you try again.";

function show(title, props, ...children) {
  const dialog = h(
    "dialog",
    { "aria-label": title, onclose: () => dialog.remove(), ...props },
    h("h2", title),
    children,
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}

/**
 * `preview(values, {isCurrent, say})` gives `{content}`, what would happen, and the button waits
 * for it. It may add another `verb` or `isDangerous`, and whatever `submit` needs.
 *
 * With `whatChanged(now, seen)`, the button first makes the preview again, and gives it the one
 * that was `seen`. If the two compared give a message, nothing is done and the new preview shows.
 *
 * `submit(values, {previewed, key, isRepeat})` does it, and may give a message. With `isRepeatable`
 * it promises that a second call with that `key` does nothing more.
 *
 * A field with `when(name => text)` shows only then.
 */
export function ask({ title, intro, fields = [], preview, whatChanged, submit, ...options }) {
  // A second click may come while the first still reads what its dialog needs.
  if (document.querySelector("dialog[open]")) return;
  const previewArea = h("div.preview", { "aria-live": "polite", hidden: !preview });
  const errorArea = h("div.errors");
  const confirm = h("button", { type: "submit" });
  const key = `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  const fieldNamed = (name) => fields.find((field) => field.name === name);
  const said = (error) => explain(error, (name) => fieldNamed(name)?.title ?? memberTitle(name));
  const isShown = (field) => field.when?.((name) => fieldNamed(name).control.value) ?? true;
  const values = () =>
    Object.fromEntries(fields.filter(isShown).map((field) => [field.name, field.read()]));
  let [turn, previewed, isSending, isRepeat] = [0, undefined, false, false];

  function offer(changes) {
    const { verb = title, isDangerous } = { ...options, ...changes };
    Object.assign(confirm, { textContent: verb, className: isDangerous ? "danger" : "primary" });
  }

  async function look(delay) {
    const mine = ++turn;
    const isCurrent = () => mine === turn && dialog.open;
    const say = (...content) => isCurrent() && render(previewArea, content);
    for (const field of fields) field.element.hidden = field.control.disabled = !isShown(field);
    render(errorArea);
    offer();
    if (!preview) return;
    confirm.disabled = true;
    const blank = fields.find(
      (field) => !field.isIncidental && field.control.validity.valueMissing,
    );
    if (blank) return say(muted(`Fill in “${blank.title}” for a preview.`));
    if (!previewArea.hasChildNodes()) say(muted("Working out what would happen…"));
    previewArea.ariaBusy = true;
    await pause(delay);
    try {
      const outcome = isCurrent() && (await preview(values(), { isCurrent, say }));
      if (!isCurrent()) return;
      previewed = outcome;
      say(outcome.content);
      offer(outcome);
      confirm.disabled = false;
    } catch (error) {
      const retry = button("Try again", () => look(0), "link");
      say(problem(said(error), " ", error.isPassing && retry));
    }
    if (isCurrent()) previewArea.ariaBusy = false;
  }

  async function recheck(sent, seen) {
    const now = await preview(sent, { seen }).catch((error) => {
      throw error.isUnanswered ? new Error(`Nothing was done. ${error.message}`) : error;
    });
    const message = whatChanged(now, seen);
    if (message) throw new ApiError(409, message);
  }

  async function refused(error) {
    if (!dialog.open) return toast(error.isUnanswered ? GO_AND_LOOK : said(error));
    if (error.isUnanswered) {
      // What is sent again must be what was sent, or the reply would be about something else.
      for (const field of fields) field.control.disabled = true;
      [isRepeat, confirm.disabled] = [true, !options.isRepeatable];
      if (options.isRepeatable) confirm.textContent = "Send again";
      return render(errorArea, problem(options.isRepeatable ? SEND_AGAIN : GO_AND_LOOK));
    }
    // The preview is out of date. If the new one is a refusal, it says enough.
    if (preview && error.status === 409 && !isRepeat) {
      await look(0);
      dialog.scrollTo(0, 0);
    }
    if (!confirm.disabled) render(errorArea, problem(said(error)));
  }

  async function onsubmit(event) {
    event.preventDefault();
    if (isSending) return;
    // Not disabled, which would drop the keyboard's focus out of the dialog.
    isSending = confirm.ariaDisabled = true;
    for (const field of fields) field.control.readOnly = true;
    try {
      const [sent, seen] = [values(), previewed];
      if (whatChanged) await recheck(sent, seen);
      const message = await submit(sent, { previewed: seen, key, isRepeat });
      dialog.close();
      if (message) toast(message);
    } catch (error) {
      await refused(error);
    }
    isSending = confirm.ariaDisabled = false;
    for (const field of fields) field.control.readOnly = false;
    dispatchEvent(new Event("changed"));
  }

  for (const field of fields) {
    if (!field.isIncidental) field.control.oninput = () => look(TYPING_PAUSE_MS);
  }
  const close = button("Close", () => dialog.close());
  const dialog = show(
    title,
    {},
    h(
      "form",
      { onsubmit },
      intro && h("p.muted", intro),
      previewArea,
      fields.map((field) => field.element),
      h("footer", errorArea, close, confirm),
    ),
  );
  look(0);
}

/** For a dialog that must start from what is so now, since the page may be seconds behind. */
export async function afresh(reading, open) {
  const here = location.pathname;
  try {
    const value = await reading;
    // If the person has left, the dialog would seem to be about something else.
    if (location.pathname === here) open(value);
  } catch (error) {
    toast(error.message);
    dispatchEvent(new Event("changed"));
  }
}

export function inform(title, ...content) {
  const close = button("Close", () => dialog.close());
  const dialog = show(title, {}, h("div.stack", content, h("footer", close)));
}

/** The secret leaves the page with the dialog, so nothing but its button closes that. */
export function showSecret(title, advice, secret, ...more) {
  const hold = (event) => event.preventDefault();
  const onkeydown = (event) => event.key === "Escape" && hold(event);
  const done = button("Done", () => dialog.close(), "primary");
  const dialog = show(
    title,
    { class: "secret", closedby: "none", oncancel: hold, onkeydown },
    h("div.stack", h("p.muted", advice), copyable(secret), more, h("footer", done)),
  );
  addEventListener("beforeunload", hold);
  dialog.addEventListener("close", () => removeEventListener("beforeunload", hold));
}
