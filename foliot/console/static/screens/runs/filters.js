// The filters of the list of runs. They are the API's own, and live in the address.

import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { label } from "../../lib/words.js";
import { appFilter, link } from "../../ui/parts.js";

const PRESETS = [
  ["All", {}],
  ["Running", { status: "running" }],
  ["Stuck", { stuck: "true" }],
  ["Retrying", { waitingFor: "retry" }],
  ["Failed", { status: "failed" }],
  ["Completed", { status: "completed" }],
  ["Cancelled", { status: "cancelled" }],
];
const PRESET_NAMES = ["status", "stuck", "waitingFor"];
const TEXTS = ["workflow", "step", "errorClass", "errorContains", "waitingFor", "idempotencyKey"];
const TIMES = ["createdAfter", "createdBefore", "endedAfter", "endedBefore"];
const NAMES = [...new Set([...PRESET_NAMES, "key", ...TEXTS, ...TIMES])];

const title = (name) => label(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));

export function filterOf(query) {
  return Object.fromEntries(NAMES.filter((name) => query[name]).map((name) => [name, query[name]]));
}

export function describeFilter(filter) {
  return Object.entries(filter).map(
    ([name, value]) =>
      `${title(name)}: ${name === "status" ? [value].flat().join().replaceAll(",", " or ") : value}`,
  );
}

function localTime(text) {
  const at = new Date(text);
  return Number.isNaN(at.getTime())
    ? ""
    : new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

export function filterBar(view) {
  const { query } = view;
  function onsubmit(event) {
    event.preventDefault();
    const read = ([name, text]) => {
      if (!text || !TIMES.includes(name)) return [name, text.trim()];
      // The field shows whole minutes, so a time that was left alone keeps its seconds.
      return [name, text === localTime(query[name]) ? query[name] : new Date(text).toISOString()];
    };
    view.filter(Object.fromEntries([...new FormData(event.currentTarget)].map(read)));
  }
  const preset = ([name, wanted]) => {
    const isCurrent = PRESET_NAMES.every((each) => query[each] === wanted[each]);
    const changes = Object.fromEntries(PRESET_NAMES.map((each) => [each, wanted[each]]));
    return h(
      "a",
      { href: pageLink("runs", { ...query, ...changes }), "aria-current": isCurrent },
      name,
    );
  };
  const input = (name, props) =>
    h("div.field", h("label", h("span", title(name)), h("input", { name, ...props })));
  const inUse = [...TEXTS, ...TIMES].filter((name) => query[name]);
  const removal = (name) =>
    h(
      "li",
      h(
        "a",
        { href: pageLink("runs", { ...query, [name]: null }), title: "Remove this filter" },
        describeFilter({ [name]: query[name] }),
        " ×",
      ),
    );
  return h(
    "form.filters",
    { onsubmit },
    h(
      "div.row",
      h("nav.segments", { "aria-label": "Status" }, PRESETS.map(preset)),
      appFilter(view),
      h("input.grow", {
        type: "search",
        name: "key",
        value: query.key ?? "",
        placeholder: "Find by key, such as an order number",
        "aria-label": "Key",
      }),
    ),
    h(
      "details",
      h("summary", "More filters"),
      h(
        "div.grid",
        TEXTS.map((name) => input(name, { value: query[name] ?? "" })),
        TIMES.map((name) =>
          input(name, { type: "datetime-local", value: localTime(query[name] ?? "") }),
        ),
        h(
          "div.row",
          h("button.primary", { type: "submit" }, "Apply"),
          link(pageLink("runs"), "Clear all"),
        ),
      ),
    ),
    inUse.length > 0 && h("ul.chips", inUse.map(removal)),
  );
}
