// Runs over time, as stacked bars. Each outcome has a pattern as well as a colour.

import { get } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { label, moment, number, sum } from "../../lib/words.js";
import { card, note, select } from "../../ui/parts.js";
import { toneOf } from "../../ui/status.js";

const STATUSES = ["failed", "cancelled", "running", "completed"];
const CLOCK = { hour: "2-digit", minute: "2-digit" };
const RANGES = new Map([
  ["1h", { name: "Last hour", intervalSeconds: 60, intervals: 60, format: CLOCK }],
  ["24h", { name: "Last 24 hours", intervalSeconds: 1800, intervals: 48, format: CLOCK }],
  [
    "7d",
    {
      name: "Last 7 days",
      intervalSeconds: 10_800,
      intervals: 56,
      format: { weekday: "short", hour: "numeric" },
    },
  ],
  [
    "30d",
    {
      name: "Last 30 days",
      intervalSeconds: 43_200,
      intervals: 60,
      format: { month: "short", day: "numeric" },
    },
  ],
]);

const rangeKey = (view) => (RANGES.has(view.query.range) ? view.query.range : "24h");
const totalOf = (interval) => sum(STATUSES, (status) => interval[status]);

export function loadCounts(view) {
  const { intervalSeconds, intervals } = RANGES.get(rangeKey(view));
  return get("/runs/counts", { intervalSeconds, intervals, appId: view.query.app });
}

/** A round number above the tallest bar, whose half is whole. */
function ceiling(tallest) {
  const step = 2 * 10 ** Math.max(0, Math.floor(Math.log10(tallest / 2)));
  return Math.max(2, Math.ceil(tallest / step) * step);
}

export function plot(view, { intervals, cutAt }) {
  const range = RANGES.get(rangeKey(view));
  const top = ceiling(Math.max(1, ...intervals.map(totalOf)));
  const fill = (status, props) => h("i", { class: `${toneOf(status)} fill-${status}`, ...props });
  function bar(interval) {
    const start = Date.parse(interval.startsAt);
    const present = STATUSES.filter((status) => interval[status]);
    const title = `${moment(start)}: ${present.map((status) => `${number(interval[status])} ${status}`).join(", ")}`;
    const [createdAfter, createdBefore] = [start - 1, start + range.intervalSeconds * 1000].map(
      (at) => new Date(at).toISOString(),
    );
    const href = pageLink("runs", { app: view.query.app, createdAfter, createdBefore });
    const pieces = present.map((status) =>
      fill(status, { style: { height: `${(100 * interval[status]) / top}%` } }),
    );
    return present.length
      ? h("a", { href, title, "aria-label": title, tabindex: -1 }, pieces)
      : h("span");
  }
  const ticks = [0, 1, 2, 3].map(
    (quarter) => new Date(intervals[(quarter * intervals.length) / 4].startsAt),
  );
  const key = (status) =>
    h(
      "span.key",
      fill(status),
      label(status),
      h("b", number(sum(intervals, (each) => each[status]))),
    );
  const choices = [...RANGES].map(([value, { name }]) => [value, name]);
  return card(
    "Runs started",
    h(
      "div.padded.stack",
      h(
        "div.plot",
        h(
          "div.scale",
          [top, top / 2, 0].map((value) => h("span", number(value))),
        ),
        h("div.bars", intervals.map(bar)),
        h(
          "div.axis",
          ticks.map((at) => h("span", at.toLocaleString(undefined, range.format))),
          h("span", "now"),
        ),
      ),
      h("div.row.legend", STATUSES.toReversed().map(key)),
      cutAt &&
        note(`There are too many to count them all: runs before ${moment(cutAt)} are left out.`),
    ),
    select("Period", choices, rangeKey(view), (chosen) => view.filter({ range: chosen })),
  );
}
