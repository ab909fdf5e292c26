// A bulk job's preview: a dry run in each app, from which the real jobs are then made.

import { appPath, get, jobPath, listPath, post } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { inTurns, pause } from "../../lib/pacing.js";
import { Pages } from "../../lib/pages.js";
import { count, number, sum } from "../../lib/words.js";
import { titled } from "../../ui/code.js";
import { muted, note, progress, warning } from "../../ui/parts.js";
import { planView } from "../../ui/plan.js";

const POLL_MS = 200;
const PAGES_READ = 10;
const EVERY_STATUS = ["running", "completed", "failed", "cancelled"];

function asBody(filter) {
  // The API refuses an empty filter, so that nobody selects every run by accident.
  if (Object.keys(filter).length === 0) return { status: EVERY_STATUS };
  return filter.stuck ? { ...filter, stuck: filter.stuck !== "false" } : filter;
}

async function hasRuns({ appId, filter }) {
  return !filter || (await get(listPath(appId, "runs"), { ...filter, limit: 1 })).items.length > 0;
}

async function dryRun({ appId, runIds, filter }, request, isCurrent, onProgress) {
  const body = { ...request, runIds, filter: filter && asBody(filter), dryRun: true };
  let job = await post(`${appPath(appId)}/bulk-jobs`, body);
  while (job.status === "running" && isCurrent()) {
    onProgress(job);
    await pause(POLL_MS);
    job = await get(jobPath(job));
  }
  // It costs the server as much as a real one. If it has ended meanwhile, so much the better.
  if (job.status === "running") await post(`${jobPath(job)}/cancel`, {}).catch(() => {});
  else if (job.status !== "completed")
    throw new Error(`The preview was ${job.status}. Close this, and open it again.`);
  const results = new Pages(`${jobPath(job)}/results`, { limit: 500 }, PAGES_READ);
  if (isCurrent()) await results.reload();
  return { job, results: results.items };
}

export async function rehearse(targets, request, { isCurrent, say }) {
  const jobs = new Map();
  const onProgress = (job) => {
    const all = [...jobs.set(job.id, job).values()];
    const [done, total] = ["done", "total"].map((name) => sum(all, (each) => each[name]));
    say(muted("Trying it on each run, and changing none…"), progress(done, total));
  };
  const rehearsals = await inTurns(
    targets,
    async (target) =>
      isCurrent() &&
      (targets.length === 1 || (await hasRuns(target))) &&
      dryRun(target, request, isCurrent, onProgress),
  );
  return rehearsals.filter(Boolean);
}

/** One of each kind, with the number of `runs` that have it. */
function tally(entries, kindOf) {
  return [...Map.groupBy(entries, kindOf).values()].map((alike) => ({
    ...alike[0],
    items: sum(alike, (each) => each.items ?? 0),
    runs: alike.length,
  }));
}

export function outcome(rehearsals, action) {
  const [total, taken] = ["total", "succeeded"].map((name) =>
    sum(rehearsals, ({ job }) => job[name]),
  );
  if (total === 0) throw new Error("No run matches now. Close this, and change the filter.");
  const results = rehearsals.flatMap((each) => each.results);
  const refusals = tally(
    results.filter((result) => result.error),
    (result) => result.error,
  );
  if (taken === 0)
    throw new Error(`None of the ${count(total, "run")} can take this. ${refusals[0].message}`);
  const plan = tally(
    results.flatMap((result) => result.plan),
    (each) => `${each.action} ${each.step}`,
  );
  const warnings = tally(
    results.flatMap((result) => result.warnings),
    (each) => `${each.code} ${each.step}`,
  );
  const idle = results.filter((result) => !result.error && result.willRun.length === 0).length;
  return [
    h(
      "p",
      h("b", `${count(total, "run")}. `),
      `${number(taken)} would be changed, and ${number(total - taken)} refused.`,
    ),
    results.length < total && note(`What follows is from the first ${number(results.length)}.`),
    action === "redrive" &&
      idle > 0 &&
      note(`In ${count(idle, "run")} there is nothing to start again.`),
    action === "signal" &&
      warning("A run that is not waiting for it stores it, and its next wait takes it at once."),
    !["purge", "signal"].includes(action) && planView(plan, warnings),
    refusals.length > 0 &&
      titled(
        "Refused",
        refusals.map(({ runs, message }) => note(`${count(runs, "run")}, such as: ${message}`)),
      ),
  ];
}
