// One action over several apps is a job in each. Here they count as one.

import { getAll, jobPath, jobsPath, post } from "../../lib/api.js";
import { appName, mayOperate } from "../../lib/caller.js";
import { inTurns } from "../../lib/pacing.js";
import { count, label, sum } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import { reasonField } from "../../ui/fields.js";
import { button } from "../../ui/parts.js";

const FIRST_TO_TELL = ["running", "failed", "cancelled", "completed"];
const TOTALS = ["total", "done", "succeeded", "failed"];

/** The job, with the numbers and the status of its whole batch, and the `parts` of that. */
export async function withBatch(job) {
  const parts = job.batch ? await getAll(jobsPath(), { batch: job.batch }) : [job];
  const status = FIRST_TO_TELL.find((each) => parts.some((part) => part.status === each));
  return {
    ...job,
    ...Object.fromEntries(TOTALS.map((name) => [name, sum(parts, (part) => part[name])])),
    perSecond: sum(parts, (part) => Number(part.perSecond?.rawJSON ?? part.perSecond)),
    endedAt:
      status === "running"
        ? null
        : parts
            .map((part) => part.endedAt)
            .sort()
            .at(-1),
    cancelled: parts.find((part) => part.cancelled)?.cancelled,
    status,
    parts,
  };
}

export const titleOf = (job) =>
  `${label(job.action)}: ${count(job.total, "run")}${job.dryRun ? " (dry run)" : ""}`;

export const appsOf = ({ parts }) =>
  parts.length > 3
    ? count(parts.length, "app")
    : parts.map((part) => appName(part.appId)).join(", ");

export function cancelButton(job) {
  const running = job.parts.filter((part) => part.status === "running" && mayOperate(part.appId));
  const stop = (part, body) =>
    post(`${jobPath(part)}/cancel`, body).catch((error) => {
      if (error.status !== 409) throw error;
    });
  const cancel = () =>
    ask({
      title: "Cancel job",
      intro: `It stops before its next run, in ${appsOf({ parts: running })}. What it has done stands.`,
      fields: [reasonField()],
      isDangerous: true,
      isRepeatable: true,
      async submit(body) {
        const stopped = await inTurns(running, (part) => stop(part, body));
        return stopped.some(Boolean) ? "The job was cancelled." : "The job had already ended.";
      },
    });
  return running.length > 0 && button("Cancel", cancel);
}
