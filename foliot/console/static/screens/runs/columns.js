import { appName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink, runLink } from "../../lib/links.js";
import { runTime, shortId, squeezed } from "../../lib/words.js";
import { link, time } from "../../ui/parts.js";
import { badge, runStatus } from "../../ui/status.js";
import { brief } from "../run/summary.js";

/** Each leads to the runs that share it. */
export function labelLinks({ appId, labels }) {
  const item = ([name, value]) =>
    h(
      "li",
      link(
        pageLink("runs", { app: appId, label: `${name}:${value}` }),
        `${name}: ${squeezed(value, 40)}`,
      ),
    );
  return Object.keys(labels).length > 0 && h("ul.chips", Object.entries(labels).map(item));
}

export const runName = (appId, id, key) =>
  h(
    "a.unspaced",
    { href: runLink(appId, id), title: key ?? id },
    key ? squeezed(key, 56) : shortId(id),
  );

const identity = (run) => [
  h("div", runName(run.appId, run.id, run.key)),
  h("div.two-lines.muted.small", `${run.workflow} · ${appName(run.appId)}`),
  h("div.wide-only.labels", labelLinks(run)),
];

export const RUN_COLUMNS = {
  status: ["Status", (run) => badge(runStatus(run)), "w-status"],
  run: ["Run", identity, "w-run"],
  now: [
    "Where it stands",
    (run) =>
      h(
        "div.two-lines",
        { class: run.status === "completed" && "muted", title: brief(run) },
        brief(run),
      ),
    "wide-only",
  ],
  started: ["Started", (run) => time(run.createdAt), "figure w-short last-when-narrow"],
  took: ["Duration", (run) => runTime(run.createdAt, run.endedAt), "figure w-short wide-only"],
};
