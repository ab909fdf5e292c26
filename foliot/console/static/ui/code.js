// Users' data, shown as text.

import { h } from "../lib/dom.js";
import { pretty } from "../lib/json.js";
import { callName, number } from "../lib/words.js";
import { copyButton, note } from "./parts.js";

const MOST_SHOWN = 20_000;
// The last string may have lost its closing quote to the cut.
const TOKEN = /("(?:[^"\\\n]|\\.)*"?:?|-?\d[\d.eE+-]*|true|false|null)/;

function coloured(json) {
  return json.split(TOKEN).map((part, place) => {
    if (place % 2 === 0) return part;
    if (!part.startsWith('"')) return h("span.json-literal", part);
    return h(part.endsWith(":") ? "span.json-name" : "span.json-text", part);
  });
}

function save(text) {
  const href = URL.createObjectURL(new Blob([text], { type: "text/plain" }));
  h("a", { href, download: "foliot.txt" }).click();
  URL.revokeObjectURL(href);
}

export function textBlock(text, decorate = (shown) => shown) {
  const download = h(
    "button.link",
    { type: "button", onclick: () => save(text) },
    "Download it all",
  );
  return h(
    "div",
    h("div.code", h("pre", { tabindex: 0 }, decorate(text.slice(0, MOST_SHOWN))), copyButton(text)),
    text.length > MOST_SHOWN &&
      note(`The first ${number(MOST_SHOWN)} of ${number(text.length)} characters. `, download),
  );
}

export const jsonBlock = (value) => textBlock(pretty(value), coloured);

export const titled = (title, ...body) => h("div.titled", h("h3", title), body);

export function failure(error, { isOpen } = {}) {
  return h(
    "div.failure.tone-bad",
    h(
      "div.small",
      h("code", error.class),
      error.status ? ` · HTTP ${error.status}` : "",
      error.call && ` · in the call ${callName(error.call)}`,
    ),
    h("p", error.message),
    error.body &&
      h("details", { open: isOpen }, h("summary", "The handler's reply"), textBlock(error.body)),
  );
}

export function chips(names, most = 40) {
  return h(
    "ul.chips",
    names.slice(0, most).map((name) => h("li", name)),
    names.length > most && h("li.muted", `and ${number(names.length - most)} more`),
  );
}
