// Turns a selection or a filter into a bulk job, which acts on the runs previewed and no others.

import { appPath, post } from "../../lib/api.js";
import { appName } from "../../lib/caller.js";
import { go, jobLink } from "../../lib/links.js";
import { count, number, sum } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import {
  choiceField,
  eitherField,
  incidental,
  jsonField,
  numberField,
  reasonField,
  textField,
} from "../../ui/fields.js";
import { warning } from "../../ui/parts.js";
import { describeFilter } from "../runs/filters.js";
import { outcome, rehearse } from "./rehearsal.js";

const SLOWEST_PACE = 0.001;

// Its name in the list, and on the button.
const ACTIONS = {
  redrive: ["Redrive", "Redrive"],
  cancel: ["Cancel", "Cancel"],
  rewind: ["Rewind to a step", "Rewind"],
  skip: ["Skip a step", "Skip in"],
  edit_state: ["Patch the state", "Patch"],
  signal: ["Send a signal", "Signal"],
  purge: ["Purge, for good", "Purge"],
};

function fields(step) {
  const onlyFor = (actions, field) => ({
    ...field,
    when: (textOf) => actions.includes(textOf("action")),
  });
  const pace = {
    step: "any",
    min: SLOWEST_PACE,
    hint: "In all, to spare a handler that has only just recovered.",
  };
  return [
    choiceField(
      "action",
      "Action",
      Object.entries(ACTIONS).map(([action, [name]]) => [action, name]),
    ),
    onlyFor(
      ["redrive"],
      eitherField("version", "Workflow version", "Each run's own", "The latest", "latest"),
    ),
    onlyFor(["rewind", "skip"], textField("step", "Step", { value: step ?? "", required: true })),
    onlyFor(
      ["redrive", "rewind"],
      eitherField("dropSignals", "Stored signals", "Keep them", "Drop them"),
    ),
    onlyFor(
      ["cancel"],
      eitherField("undo", "Their work so far", "Undo what has an undo step", "Leave it", false),
    ),
    onlyFor(
      ["skip"],
      eitherField("index", "What to skip", "The whole step", "Only its failed items", "failed"),
    ),
    onlyFor(["skip"], jsonField("output", "Output", { placeholder: "null" })),
    onlyFor(["edit_state"], jsonField("patch", "JSON Merge Patch", { required: true })),
    onlyFor(["signal"], textField("name", "Signal", { required: true })),
    onlyFor(["signal"], jsonField("payload", "Payload (optional)")),
    onlyFor(
      ["purge"],
      eitherField("deliveries", "Their deliveries", "Keep them", "Erase them too"),
    ),
    onlyFor(
      ["purge"],
      incidental(
        textField("confirmation", "To confirm, type the number of runs", {
          required: true,
          inputmode: "numeric",
        }),
      ),
    ),
    incidental(numberField("perSecond", "Runs a second (optional)", pace)),
    reasonField(),
  ];
}

function scopeOf(targets) {
  const [{ appId, filter }] = targets;
  const apps = targets.length === 1 ? appName(appId) : count(targets.length, "app");
  if (!filter) return `The selected runs, in ${apps}.`;
  return `In ${apps}. ${describeFilter(filter).join(" · ") || "Every run, with no filter."}`;
}

/** Each target is `{appId, runIds}` or `{appId, filter}`. */
export function askForBulkJob(targets, step = targets[0].filter?.step) {
  ask({
    title: "Bulk job",
    verb: "Start job",
    intro: scopeOf(targets),
    fields: fields(step),
    isRepeatable: true,
    async preview({ action, reason: _, perSecond, confirmation, ...args }, dialog) {
      const rehearsals = await rehearse(targets, { action, args }, dialog);
      const jobs = rehearsals.map(({ job }) => job).filter((job) => job.succeeded > 0);
      const total = sum(jobs, (job) => job.succeeded);
      const isPurge = action === "purge";
      const danger = `This deletes ${count(total, "run")} for good, with their history and children.`;
      return {
        jobs,
        total,
        verb: `${ACTIONS[action][1]} ${count(total, "run")}`,
        isDangerous: isPurge || action === "cancel",
        content: [isPurge && warning(danger), outcome(rehearsals, action)],
      };
    },
    async submit(
      { action, reason, perSecond, confirmation },
      { previewed: { jobs, total }, key, isRepeat },
    ) {
      if (action === "purge" && confirmation?.replace(/\D/g, "") !== String(total)) {
        throw new Error(`Nothing was purged. To confirm, type ${number(total)}.`);
      }
      const started = [];
      for (const job of jobs) {
        const share = perSecond && Math.max(SLOWEST_PACE, (perSecond * job.succeeded) / total);
        const body = { action, reason, fromJob: job.id, perSecond: share, idempotencyKey: key };
        // A job belongs to one app. The batch makes those of several one thing to follow and stop.
        const batch = jobs.length > 1 ? key : undefined;
        try {
          started.push(await post(`${appPath(job.appId)}/bulk-jobs`, { ...body, batch }));
        } catch (error) {
          if (started.length === 0 || error.isUnanswered) throw error;
          go(jobLink(started[0]));
          return `It was not started in ${appName(job.appId)}, or the apps after it. ${error.message}`;
        }
      }
      go(jobLink(started[0]));
      return isRepeat && "The job was started once.";
    },
  });
}
