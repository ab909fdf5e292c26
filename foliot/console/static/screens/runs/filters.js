// The filters of the list of runs. They are the API's own, and live in the address alone.

import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { memberTitle, moment } from "../../lib/words.js";
import { appFilter, link, searchFilter, segments } from "../../ui/parts.js";

const PRESETS = new Map([
  ["All", {}],
  ["Running", { status: "running" }],
  ["Stuck", { stuck: "true" }],
  ["Retrying", { waitingFor: "retry" }],
  ["Failed", { status: "failed" }],
  ["Completed", { status: "completed" }],
  ["Cancelled", { status: "cancelled" }],
]);
const PRESET_NAMES = ["status", "stuck", "waitingFor"];
const TEXTS = ["workflow", "step", "errorClass", "errorContains", "waitingFor", "idempotencyKey"];
const TIMES = ["createdAfter", "createdBefore", "endedAfter", "endedBefore"];
const NAMES = [...new Set([...PRESET_NAMES, "key", "label", "failure", ...TEXTS, ...TIMES])];

export function filterOf(query) {
  return Object.fromEntries(NAMES.filter((name) => query[name]).map((name) => [name, query[name]]));
}

function inWords(name, value) {
  if (name === "status") return [value].flat().join().replaceAll(",", " or ");
  if (TIMES.includes(name) && Date.parse(value)) return moment(value);
  if (name !== "failure")
    return typeof value === "object" && !Array.isArray(value)
      ? JSON.stringify(value)
      : [value].flat().join(", ");
  const [step, errorClass, cause] = value.split(":");
  return `${errorClass}${step && ` at ${step}`}${cause ? ", for one cause" : ""}`;
}

export function describeFilter(filter) {
  return Object.entries(filter).map(
    ([name, value]) => `${memberTitle(name)}: ${inWords(name, value)}`,
  );
}

function localTime(text) {
  const at = new Date(text);
  return Number.isNaN(at.getTime())
    ? ""
    : new Date(at - at.getTimezoneOffset() * 60_000).toISOString().slice(0, 16);
}

/** One for each filter in force that no tab shows. */
function chips(view, preset) {
  const inForce = Object.entries(filterOf(view.query))
    .filter(([name]) => !(preset && PRESET_NAMES.includes(name)))
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]));
  const chip = ([name, value]) => {
    const others = [view.query[name]].flat().filter((each) => each !== value);
    const onclick = () => view.filter({ [name]: others });
    const words = describeFilter({ [name]: value });
    return h(
      "li",
      h("button.link", { type: "button", title: "Remove this filter", onclick }, words, " ×"),
    );
  };
  return (
    inForce.length > 0 && h("ul.chips", { "aria-label": "Filters in force" }, inForce.map(chip))
  );
}

/** Each field applies as it is left, so none shows what is not in force. */
function moreFilters(view) {
  const { query } = view;
  const input = (name, read, props, title = memberTitle(name)) => {
    const onchange = ({ target }) => view.filter({ [name]: read(target.value.trim(), target) });
    return h("div.field", h("label", h("span", title), h("input", { onchange, ...props })));
  };
  const withLabel = (text, field) => {
    field.value = "";
    return [...new Set([...(query.label ?? []), text])];
  };
  const inUtc = (text) => text && new Date(text).toISOString();
  return h(
    "details",
    h("summary", "More filters"),
    h(
      "div.grid",
      TEXTS.map((name) => input(name, (text) => text, { value: query[name] ?? "" })),
      input(
        "label",
        withLabel,
        { placeholder: "invoice:in_42", pattern: "[^:]+:.+" },
        "Add a label",
      ),
      TIMES.map((name) =>
        input(name, inUtc, { type: "datetime-local", value: localTime(query[name] ?? "") }),
      ),
      h("div.row", link(pageLink("runs"), "Clear all")),
    ),
  );
}

export function filterBar(view) {
  const changesOf = (name) => PRESET_NAMES.map((each) => [each, PRESETS.get(name)[each]]);
  const preset = [...PRESETS.keys()].find((name) =>
    changesOf(name).every(([each, value]) => view.query[each] === value),
  );
  const choices = [...PRESETS.keys()].map((name) => [name, name]);
  return h(
    "div.filters",
    h(
      "div.row",
      segments("Status", choices, preset, (name) =>
        view.filter(Object.fromEntries(changesOf(name))),
      ),
      appFilter(view),
      searchFilter(view, "key", "Key", "Find by key, run id or label:value"),
    ),
    moreFilters(view),
    chips(view, preset),
  );
}
