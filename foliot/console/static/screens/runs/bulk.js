// Turns a selection or a filter into bulk jobs: one for each app, each first tried as a dry run.

import { appPath, get, jobPath, post } from "../../lib/api.js";
import { appName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { go, jobLink, pageLink } from "../../lib/links.js";
import { count, number, sum } from "../../lib/words.js";
import { chips, titled } from "../../ui/code.js";
import { ask } from "../../ui/dialog.js";
import {
  choiceField,
  incidental,
  jsonField,
  numberField,
  reasonField,
  textField,
} from "../../ui/fields.js";
import { note } from "../../ui/parts.js";
import { describeFilter } from "./filters.js";

const SAMPLE = 200;
const POLL_MS = 150;
const MOST_POLLS = 30;
const EVERY_STATUS = ["running", "completed", "failed", "cancelled"];

const ACTIONS = [
  ["redrive", "Redrive"],
  ["cancel", "Cancel"],
  ["rewind", "Rewind to a step"],
  ["skip", "Skip a step"],
  ["edit_state", "Patch the state"],
  ["signal", "Send a signal"],
  ["purge", "Purge, for good"],
];

function fields(step) {
  const onlyFor = (actions, field) => ({
    ...field,
    when: (textOf) => actions.includes(textOf("action")),
  });
  return [
    choiceField("action", "Action", ACTIONS),
    onlyFor(
      ["redrive"],
      choiceField("version", "Workflow version", [
        ["", "Each run's own"],
        ["latest", "The latest"],
      ]),
    ),
    onlyFor(["rewind", "skip"], textField("step", "Step", { value: step ?? "", required: true })),
    onlyFor(["skip"], jsonField("output", "Output", { placeholder: "null" })),
    onlyFor(["edit_state"], jsonField("patch", "JSON Merge Patch", { required: true })),
    onlyFor(["signal"], textField("name", "Signal", { required: true })),
    onlyFor(["signal"], jsonField("payload", "Payload (optional)")),
    incidental(
      numberField("perSecond", "Runs a second (optional)", {
        step: "any",
        hint: "To spare a handler that has only just recovered.",
      }),
    ),
    reasonField(),
  ];
}

function start({ appId, runIds, filter }, { action, reason, perSecond, ...args }, dryRun) {
  const deliberate =
    filter && (Object.keys(filter).length ? { ...filter } : { status: EVERY_STATUS });
  if (filter?.stuck) deliberate.stuck = filter.stuck !== "false";
  const pace = dryRun ? undefined : perSecond;
  return post(`${appPath(appId)}/bulk-jobs`, {
    action,
    args,
    runIds,
    filter: deliberate,
    reason,
    perSecond: pace,
    dryRun,
  });
}

/** A dry run costs the server as much as a real one, so it is stopped once there is a sample. */
async function rehearse(target, values, isCurrent) {
  let job = await start(target, values, true);
  for (
    let polls = 0;
    job.status === "running" && job.done < SAMPLE && polls < MOST_POLLS && isCurrent();
    polls++
  ) {
    await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    job = await get(jobPath(job));
  }
  if (job.status === "running") {
    await post(`${jobPath(job)}/cancel`, {}).catch(
      (error) => error.status === 409 || Promise.reject(error),
    );
  }
  const { items } = await get(`${jobPath(job)}/results`, { limit: SAMPLE });
  return { target, job, results: items };
}

/** The filter's own end may lie ahead, as it does for the plot's last bar. */
function upTo(createdBefore, filter) {
  const endsSooner = Date.parse(filter.createdBefore) < Date.parse(createdBefore);
  return endsSooner ? filter : { ...filter, createdBefore };
}

function tally(texts) {
  return [...Map.groupBy(texts, (text) => text)].map(([text, all]) => [text, number(all.length)]);
}

function outcome(rehearsals) {
  const total = sum(rehearsals, ({ job }) => job.total);
  if (total === 0) throw new Error("No run matches now.");
  const results = rehearsals.flatMap((each) => each.results);
  const refusals = results.filter((result) => result.error).map((result) => result.message);
  const steps = tally(results.flatMap((result) => result.willRun ?? []));
  const sample = results.length < total ? `Of the first ${number(results.length)}, ` : "";
  return [
    h(
      "p",
      h("b", `${count(total, "run")}. `),
      `${sample}${number(results.length - refusals.length)} would be changed, and ${number(refusals.length)} refused.`,
    ),
    steps.length > 0
      ? titled("Steps that will run", chips(steps.map(([name, runs]) => `${name} × ${runs}`)))
      : note("No step is started again."),
    tally(refusals)
      .slice(0, 3)
      .map(([message, runs]) => note(`${runs} × ${message}`)),
  ];
}

function scopeOf(targets) {
  const [{ appId, filter }] = targets;
  const apps = targets.length === 1 ? appName(appId) : count(targets.length, "app");
  return `In ${apps}. ${describeFilter(filter).join(" · ") || "Every run, with no filter."}`;
}

/** Each target is `{appId, runIds}` or `{appId, filter}`. */
export function askForBulkJob(targets) {
  const { filter } = targets[0];
  const started = [];
  let planned = [];
  ask({
    title: "Bulk job",
    verb: "Start job",
    intro: filter ? scopeOf(targets) : "The selected runs.",
    fields: fields(filter?.step),
    async preview(values, isCurrent) {
      const rehearsals = await Promise.all(
        targets.map((target) => rehearse(target, values, isCurrent)),
      );
      if (isCurrent()) planned = rehearsals.filter(({ job }) => job.total > 0);
      return outcome(rehearsals);
    },
    async submit(values) {
      // After a failure part of the way, a second try starts only what is left.
      for (const { target, job } of planned.filter(
        (each) => !started.some((done) => done.appId === each.target.appId),
      )) {
        const asPreviewed = filter && upTo(job.createdAt, filter);
        started.push(await start({ ...target, filter: asPreviewed }, values, false));
      }
      go(started.length === 1 ? jobLink(started[0]) : pageLink("jobs"));
    },
  });
}
