// Bulk jobs: their progress, and what became of each run.

import { appPath, get, jobPath, post } from "../lib/api.js";
import { appName, mayOperate } from "../lib/caller.js";
import { h } from "../lib/dom.js";
import { jobLink, pageLink, runLink } from "../lib/links.js";
import { Pages } from "../lib/pages.js";
import { count, label, number, runTime, shortId } from "../lib/words.js";
import { ask } from "../ui/dialog.js";
import { reasonField } from "../ui/fields.js";
import {
  appFilter,
  button,
  card,
  code,
  empty,
  facts,
  heading,
  link,
  moreButton,
  progress,
  select,
  table,
  time,
  twoLines,
} from "../ui/parts.js";
import { appsInView, leftOutNote } from "../ui/scope.js";
import { badge } from "../ui/status.js";
import { describeFilter } from "./runs/filters.js";

const titleOf = (job) =>
  `${label(job.action)}: ${count(job.total, "run")}${job.dryRun ? " (dry run)" : ""}`;

function cancelButton(job) {
  const cancel = () =>
    ask({
      title: "Cancel job",
      intro: "It stops before its next run. What it has done stands.",
      fields: [reasonField()],
      isDangerous: true,
      submit: (body) => post(`${jobPath(job)}/cancel`, body).then(() => "The job was cancelled."),
    });
  return job.status === "running" && mayOperate(job.appId) && button("Cancel", cancel);
}

const JOB_COLUMNS = [
  ["Status", (job) => badge(job.status), "w-status"],
  [
    "Job",
    (job) =>
      twoLines(
        link(jobLink(job), titleOf(job)),
        [appName(job.appId), job.actor, job.reason].filter(Boolean).join(" · "),
      ),
  ],
  ["Progress", (job) => progress(job.done, job.total), "wide-only"],
  ["Refused", (job) => number(job.failed), "figure w-short wide-only"],
  ["Started", (job) => time(job.createdAt), "figure w-short wide-only"],
  ["", cancelButton, "figure w-short"],
];

export function showJobs(view) {
  const read = (app) => get(`${appPath(app)}/bulk-jobs`, { limit: 200 });
  const example = `foliot bulk redrive --status failed --app ${appsInView(view)[0] ?? "APP"}`;
  view.keepFresh(
    async () => {
      const jobs = (await Promise.all(appsInView(view).map(read)))
        .flatMap((page) => page.items.filter((job) => !job.dryRun))
        .toSorted((a, b) => b.createdAt.localeCompare(a.createdAt));
      view.draw(
        "Bulk jobs",
        heading("Bulk jobs", { actions: appFilter(view) }),
        leftOutNote(view),
        h(
          "section.card",
          jobs.length
            ? table(JOB_COLUMNS, jobs)
            : empty("No bulk jobs yet", "Select or filter some runs and act on them, or:", example),
        ),
      );
    },
    () => 3000,
  );
}

export function showJob(view, appId, id) {
  const address = jobPath({ appId, id });
  const results = new Pages(`${address}/results`, { status: view.query.status });
  const columns = [
    ["Result", (result) => badge(result.status), "w-status"],
    ["Run", (result) => link(runLink(appId, result.runId), shortId(result.runId)), "w-short"],
    [
      "Steps set going, or why not",
      (result) =>
        h("div.line", { title: result.message }, result.message ?? result.willRun?.join(", ")),
    ],
  ];
  const choices = [
    ["", "All results"],
    ["succeeded", "Succeeded"],
    ["failed", "Failed"],
  ];
  let job;
  view.keepFresh(
    async () => {
      job = await get(address);
      await results.catchUp();
      view.draw(
        titleOf(job),
        heading(titleOf(job), {
          trail: [["Bulk jobs", pageLink("jobs")]],
          beside: badge(job.status),
          actions: cancelButton(job),
        }),
        h(
          "div.card.padded.stack",
          progress(job.done, job.total),
          facts([
            ["App", appName(appId)],
            ["Succeeded", number(job.succeeded)],
            ["Refused", number(job.failed)],
            ["Started", [time(job.createdAt), ` by ${job.actor}`]],
            [job.endedAt ? "Took" : "Running for", runTime(job.createdAt, job.endedAt)],
            ["Pace", job.perSecond && `${JSON.stringify(job.perSecond)} a second`],
            ["Reason", job.reason],
            [
              "Cancelled by",
              job.cancelled &&
                [job.cancelled.actor, job.cancelled.reason].filter(Boolean).join(": "),
            ],
            ["Filter", job.filter && describeFilter(job.filter).join(" · ")],
            ["Arguments", Object.keys(job.args).length > 0 && code(JSON.stringify(job.args))],
          ]),
        ),
        card(
          "Results",
          [table(columns, results.items), moreButton(view, results)],
          select("Result", choices, view.query.status, (status) => view.filter({ status })),
        ),
      );
    },
    () => (job?.status === "running" ? 700 : 30_000),
  );
}
