// One bulk job: its progress, and what became of each run.

import { get, jobPath } from "../../lib/api.js";
import { appName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { jobLink, pageLink } from "../../lib/links.js";
import { Pages } from "../../lib/pages.js";
import { number, runTime } from "../../lib/words.js";
import { actor, byWhom } from "../../ui/actor.js";
import {
  button,
  card,
  choiceFilter,
  code,
  empty,
  facts,
  heading,
  link,
  moreButton,
  progress,
  table,
  time,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { runName } from "../runs/columns.js";
import { describeFilter } from "../runs/filters.js";
import { appsOf, cancelButton, titleOf, withBatch } from "./batch.js";

const CHOICES = [
  ["", "All results"],
  ["succeeded", "Succeeded"],
  ["failed", "Refused"],
  ["not_reached", "Not reached"],
];

const PART_COLUMNS = [
  ["Status", (part) => badge(part.status), "w-status"],
  ["App", (part) => link(jobLink(part), appName(part.appId))],
  ["Progress", (part) => progress(part.done, part.total), "wide-only"],
  ["Refused", (part) => number(part.failed), "figure w-short"],
];

const resultColumns = (appId) => [
  ["Result", ({ status }) => badge(status === "failed" ? "refused" : status), "w-status"],
  ["Run", (result) => runName(appId, result.runId, result.key), "w-run"],
  [
    "Steps set going, or why not",
    (result) => result.message ?? h("div.two-lines", result.willRun.join(", ")),
  ],
];

function summary(view, job) {
  const { appId } = job;
  const left = job.total - job.done;
  const showLeft = () => view.filter({ status: "not_reached" });
  return h(
    "div.card.padded.stack",
    progress(job.done, job.total),
    facts([
      [job.parts.length > 1 ? "Apps" : "App", appsOf(job)],
      ["Succeeded", number(job.succeeded)],
      ["Refused", number(job.failed)],
      ["Not reached", left > 0 && button(number(left), showLeft, "link")],
      ["Started", [time(job.createdAt), " by ", actor(appId, job.actor)]],
      [job.endedAt ? "Took" : "Running for", runTime(job.createdAt, job.endedAt)],
      ["Pace", job.perSecond > 0 && `${number(job.perSecond)} a second`],
      ["Reason", job.reason],
      ["Cancelled by", job.cancelled && byWhom(appId, job.cancelled)],
      ["Filter", job.filter && describeFilter(job.filter).join(" · ")],
      ["Arguments", Object.keys(job.args).length > 0 && code(JSON.stringify(job.args))],
    ]),
  );
}

export function showJob(view, appId, id) {
  const address = jobPath({ appId, id });
  const { status } = view.query;
  const results = new Pages(`${address}/results`, { status }, view.place.pages);
  let job;
  async function load() {
    job = await withBatch(await get(address));
    await (status === "not_reached" ? results.reload() : results.catchUp());
    const isShared = job.parts.length > 1;
    view.draw(
      titleOf(job),
      heading(titleOf(job), {
        trail: [["Bulk jobs", pageLink("jobs")]],
        beside: badge(job.status),
        actions: cancelButton(job),
      }),
      summary(view, job),
      isShared && card("In each app", table(PART_COLUMNS, job.parts)),
      card(
        isShared ? `Results in ${appName(appId)}` : "Results",
        results.items.length
          ? [table(resultColumns(appId), results.items), moreButton(view, results)]
          : empty("None", "Choose another kind of result."),
        choiceFilter(view, "status", "Result", CHOICES),
      ),
    );
  }
  view.keepFresh(load, () => (job?.status === "running" ? 700 : 5000));
}
