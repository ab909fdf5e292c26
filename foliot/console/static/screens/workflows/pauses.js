// Pausing and resuming a step, and who last did.

import { path, post, workflowPath } from "../../lib/api.js";
import { byWhom } from "../../ui/actor.js";
import { ask } from "../../ui/dialog.js";
import { reasonField } from "../../ui/fields.js";
import { note, time } from "../../ui/parts.js";

export function setPaused(appId, workflow, step, isPaused) {
  const scope = `in every run of ${workflow}, present or future`;
  const address = workflowPath(appId, workflow) + path`/steps/${step}`;
  ask({
    title: `${isPaused ? "Pause" : "Resume"} ${step}`,
    verb: isPaused ? "Pause step" : "Resume step",
    intro: isPaused
      ? `No attempt of it starts, ${scope}. Attempts that are out finish.`
      : `Its tasks start again, ${scope}.`,
    fields: [reasonField()],
    isRepeatable: true,
    async submit(body) {
      await post(`${address}/${isPaused ? "pause" : "resume"}`, body);
      return `${step} is ${isPaused ? "paused" : "resumed"}.`;
    },
  });
}

export function pauseNote(appId, workflow, step) {
  const change = workflow.pauseChanges.find((each) => each.step === step);
  return (
    change &&
    note(change.paused ? "Paused " : "Resumed ", time(change.at), " by ", byWhom(appId, change))
  );
}
