// Bulk jobs, newest first, without the dry runs.

import { jobsPath } from "../../lib/api.js";
import { appsIn } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { jobLink } from "../../lib/links.js";
import { inTurns } from "../../lib/pacing.js";
import { Pages } from "../../lib/pages.js";
import { number } from "../../lib/words.js";
import { byWhom } from "../../ui/actor.js";
import {
  appFilter,
  empty,
  heading,
  link,
  moreButton,
  progress,
  table,
  time,
  twoLines,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { appsOf, cancelButton, titleOf, withBatch } from "./batch.js";

const COLUMNS = [
  ["Status", (job) => badge(job.status), "w-status"],
  [
    "Job",
    (job) => [
      twoLines(link(jobLink(job), titleOf(job)), [`${appsOf(job)} · `, byWhom(job.appId, job)]),
      h("div.narrow-only.small", `${number(job.done)} done, ${number(job.failed)} refused`),
    ],
  ],
  ["Progress", (job) => progress(job.done, job.total), "w-name wide-only"],
  ["Refused", (job) => number(job.failed), "figure w-short wide-only"],
  ["Started", (job) => time(job.createdAt), "figure w-short wide-only"],
  ["", cancelButton, "figure w-short"],
];

export function showJobs(view) {
  const pages = new Pages(jobsPath(view.query.app), { dryRun: false }, view.place.pages);
  async function load() {
    await pages.reload();
    const batches = Map.groupBy(pages.items, (job) => job.batch ?? job.id).values();
    const jobs = await inTurns([...batches], ([job]) => withBatch(job));
    const example = `foliot bulk redrive --status failed --app ${appsIn(view)[0] ?? "APP"}`;
    view.draw(
      "Bulk jobs",
      heading("Bulk jobs", { actions: appFilter(view) }),
      h(
        "section.card",
        jobs.length
          ? [table(COLUMNS, jobs), moreButton(view, pages)]
          : empty("No bulk jobs yet", "Select or filter some runs and act on them, or:", example),
      ),
    );
  }
  view.keepFresh(load, () => 3000);
}
