// The pieces that screens are laid out with.

import { appName, caller } from "../lib/caller.js";
import { h } from "../lib/dom.js";
import { keepPlace } from "../lib/links.js";
import { moment, number, relative } from "../lib/words.js";
import { icon } from "./icons.js";

export const link = (href, ...children) => h("a", { href }, children);
export const code = (text) => h("code", text);
export const muted = (...children) => h("span.muted", children);
export const note = (...children) => h("p.note", children);
export const row = (...children) => h("div.row", children);
export const time = (at) => h("time", { datetime: at, title: moment(at) }, relative(at));
export const twoLines = (first, second) => [
  h("div.line", first),
  h("div.two-lines.muted.small", second),
];

/** One line, of which the middle gives way: long names often differ only at their end. */
export function oneLine(text, keptEnd = 8) {
  if (text.length <= 16) return h("span.line", text);
  const halves = [h("span.line", text.slice(0, -keptEnd)), h("span", text.slice(-keptEnd))];
  return h("span.halves", { role: "img", "aria-label": text, title: text }, halves);
}

export function button(text, onclick, look) {
  return h("button", { type: "button", class: look, onclick }, text);
}

export function iconButton(name, title, onclick) {
  return h("button.quiet", { type: "button", title, "aria-label": title, onclick }, icon(name));
}

/** `trail` is a list of [text, address]. */
export function heading(title, { trail = [], beside, actions } = {}) {
  const crumbs = trail.map(([text, href]) => link(href, text));
  return h(
    "header.heading",
    h(
      "div",
      crumbs.length > 0 && h("nav.trail", { "aria-label": "Breadcrumb" }, crumbs),
      row(h("h1", title), beside),
    ),
    row(actions),
  );
}

export function card(title, body, actions) {
  return h(
    "section.card",
    { "aria-label": title },
    h("header", h("h2", title), row(actions)),
    body,
  );
}

/** `entries` is a list of [name, value]. Those with no value are left out. */
export function facts(entries) {
  const given = entries.filter(([, value]) => value || value === 0);
  return h(
    "dl.facts",
    given.map(([name, value]) => h("div", h("dt", name), h("dd", value))),
  );
}

/** A column is [heading, item => cell, classes]. */
export function table(columns, items) {
  const cells = (item) => columns.map(([, cell, look]) => h("td", { class: look }, cell(item)));
  return h(
    "table",
    h(
      "thead",
      h(
        "tr",
        columns.map(([name, , look]) => h("th", { class: look, scope: "col" }, name)),
      ),
    ),
    h(
      "tbody",
      items.map((item) => h("tr", cells(item))),
    ),
  );
}

export function tabs(names, current, choose) {
  const tab = (name) =>
    h(
      "button",
      { type: "button", "aria-pressed": name === current, onclick: () => choose(name) },
      name,
    );
  return h("div.tabs", names.map(tab));
}

/** A choice is [value, text]. */
export function segments(name, choices, current, choose) {
  const segment = ([value, text]) =>
    h(
      "button",
      { type: "button", "aria-pressed": value === current, onclick: () => choose(value) },
      text,
    );
  return h("div.segments", { role: "group", "aria-label": name }, choices.map(segment));
}

/** An option is its value, or [value, text]. */
export function options(choices) {
  return choices.map((choice) => {
    const [value, text = value] = [choice].flat();
    return h("option", { value }, text);
  });
}

export function select(name, choices, value, choose) {
  const onchange = (event) => choose(event.target.value);
  return h("select", { "aria-label": name, value: value ?? "", onchange }, options(choices));
}

const appChoices = () => caller.apps.map((app) => [app.id, appName(app.id)]);

export function appFilter(view) {
  return choiceFilter(view, "app", "App", [["", "All apps"], ...appChoices()]);
}

/** A value that the address has is shown, even if it is none of the choices. */
export function choiceFilter(view, name, title, choices) {
  const value = view.query[name] ?? "";
  const isKnown = choices.some((choice) => [choice].flat()[0] === value);
  return select(title, isKnown ? choices : [...choices, value], value, (chosen) =>
    view.filter({ [name]: chosen }),
  );
}

/** What is typed applies on Enter, on leaving the box, and as soon as the box is emptied. */
export function searchFilter(view, name, title, placeholder) {
  const apply = (event) => view.filter({ [name]: event.target.value.trim() });
  return h("input.grow", {
    type: "search",
    value: view.query[name] ?? "",
    placeholder,
    "aria-label": title,
    onchange: apply,
    oninput: (event) => event.target.value === "" && apply(event),
  });
}

export function moreButton(view, pages) {
  const more = () => {
    pages.askForMore();
    keepPlace({ pages: pages.wanted });
    view.refresh();
  };
  return pages.hasMore && h("footer", button("Load more", more));
}

export function progress(done, total) {
  const said = `${number(done)} of ${number(total)}`;
  return h(
    "div.progress",
    h("progress", { max: total || 1, value: total ? done : 1, "aria-label": said }),
    said,
  );
}

export function problem(...children) {
  return h("div.notice.tone-bad", { role: "alert" }, icon("warning"), h("div", children));
}

export function warning(...children) {
  return h("div.notice.tone-warn", icon("warning"), h("div.grow", children));
}

export function toast(...children) {
  const element = h("div.toast", children);
  document.getElementById("toasts").replaceChildren(element);
  setTimeout(() => element.remove(), 8000);
}

export function copyButton(text) {
  const copy = async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast("Copied.");
    } catch {
      toast("The browser would not copy it. Select the text instead.");
    }
  };
  return iconButton("copy", "Copy", copy);
}

export const copyable = (text) => h("div.code", h("pre", text), copyButton(text));

export function empty(title, advice, command) {
  return h("div.empty", h("h3", title), h("p.muted", advice), command && copyable(command));
}

export function noApps() {
  if (caller.kind === "person") {
    return empty(
      "No apps yet",
      "Register one under Settings, or ask a workspace's owner to invite you.",
    );
  }
  const command = "foliot apps create orders";
  return empty(
    "No apps yet",
    "An app is one of your services, with its workflows. Register one:",
    command,
  );
}
