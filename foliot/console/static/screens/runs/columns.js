import { appName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { runLink } from "../../lib/links.js";
import { runTime, shortId } from "../../lib/words.js";
import { link, time, twoLines } from "../../ui/parts.js";
import { badge, runStatus } from "../../ui/status.js";
import { brief } from "../run/summary.js";

const identity = (run) =>
  twoLines(
    link(runLink(run.appId, run.id), run.key ?? shortId(run.id)),
    `${run.workflow} · ${appName(run.appId)}`,
  );

export const RUN_COLUMNS = {
  status: ["Status", (run) => badge(runStatus(run)), "w-status"],
  run: ["Run", identity, "w-name"],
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
  started: ["Started", (run) => time(run.createdAt), "figure w-short"],
  took: ["Duration", (run) => runTime(run.createdAt, run.endedAt), "figure w-short wide-only"],
};
