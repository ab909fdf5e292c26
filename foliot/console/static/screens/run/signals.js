// Sending a signal: to the very wait that the person saw, or else knowingly to be stored.

import { path, post, runPath } from "../../lib/api.js";
import { downstream, outline, workflowOf } from "../../lib/definitions.js";
import { freshRun, interventions } from "../../lib/runs.js";
import { relative, shortId } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { chips, titled } from "../../ui/code.js";
import { ask } from "../../ui/dialog.js";
import { choiceField, jsonField, reasonField } from "../../ui/fields.js";
import { button, note, time, warning } from "../../ui/parts.js";

async function answered(run, since) {
  const last = (await interventions(run)).findLast((event) => event.type === "signal_received");
  const how =
    last && last.at >= since
      ? `Already answered: ${last.signal} was sent ${relative(last.at)}.`
      : "That wait has ended.";
  return new Error(`${how} Yours was not sent. Close this to see where the run stands.`);
}

const toTheOldestWait = (step) =>
  `Items or calls of step ${step} may be waiting for it. The one that has waited longest takes it, and if none waits it is stored. To choose one, open that step.`;

function effect(steps, name, signal, { call }) {
  if (call) return note(`Step ${name} goes on from its call ${call.name}.`);
  const after = downstream(steps, [name]);
  return [
    note(`Step ${name} ${steps.get(name).rejections.includes(signal) ? "fails" : "completes"}.`),
    after.length > 0 && titled("Then these run or are skipped, by their rules", chips(after)),
  ];
}

/** `names` are the signals on offer. `meant` is `[step's name, step or item]`, if one was chosen. */
export function signal(shown, names, meant) {
  let [steps, isOver] = [null, false];
  async function preview({ name }) {
    const run = await freshRun(shown);
    steps ??= outline(await workflowOf(run));
    const [taker, work] =
      meant ??
      Object.entries(run.steps).find(([, step]) => step.waiting?.signals?.includes(name)) ??
      [];
    if (meant && (isOver || run.steps[taker].endedAt)) throw await answered(run, work.startedAt);
    if (taker)
      return { waitId: work.waiting.id, content: effect(steps, taker, name, work.waiting) };
    // The run's view shows one wait of each step, whose items and calls may have more.
    const [unseen] =
      Object.entries(run.steps).find(
        ([each, step]) => step.startedAt && !step.endedAt && steps.get(each).signals.includes(name),
      ) ?? [];
    if (unseen) return { content: warning(toTheOldestWait(unseen)) };
    return {
      isStored: true,
      verb: "Store signal",
      content: warning(
        "No step is waiting for it now. It is stored, and the next wait for it takes it at once, even after a redrive.",
      ),
    };
  }
  ask({
    title: "Send signal",
    intro: `To the run ${shown.key ?? shortId(shown.id)} of ${shown.workflow}.`,
    fields: [
      choiceField("name", "Signal", names),
      jsonField("payload", "Payload (optional)"),
      reasonField(),
    ],
    preview,
    isRepeatable: true,
    async submit({ name, ...body }, { previewed: { waitId, isStored }, key }) {
      try {
        const address = runPath(shown) + path`/signals/${name}`;
        await post(address, { ...body, waitId, idempotencyKey: key });
      } catch (error) {
        isOver = error.code === "not_waiting";
        throw error;
      }
      return isStored ? `Stored ${name}.` : `Sent ${name}.`;
    },
  });
}

/** `work` is the step of that name, or one of its items. */
export function signalButtons(run, name, work) {
  return (work.waiting?.signals ?? []).map((each) =>
    button(`Send ${each}`, () => signal(run, [each], [name, work])),
  );
}

export function storedSignals({ appId, storedSignals: stored }) {
  const line = ({ name, at, actor: by }) => [
    `${name}, sent `,
    time(at),
    by && " by ",
    actor(appId, by),
    ". ",
  ];
  return (
    stored.length > 0 &&
    warning(
      "Stored signals: ",
      stored.slice(0, 5).map(line),
      stored.length > 5 && `And ${stored.length - 5} more. `,
      "The next wait for one takes it at once. A redrive or a rewind can drop them.",
    )
  );
}
