// The dialogs that change one run. Each repair is first tried as a dry run.

import { get, path, post, request, runPath, workflowPath } from "../../lib/api.js";
import { downstream, outline, workflowOf } from "../../lib/definitions.js";
import { isObject, mergePatch, pretty } from "../../lib/json.js";
import { go, pageLink } from "../../lib/links.js";
import { count, shortId } from "../../lib/words.js";
import { chips, jsonBlock, titled } from "../../ui/code.js";
import { ask } from "../../ui/dialog.js";
import { choiceField, jsonField, reasonField } from "../../ui/fields.js";
import { note } from "../../ui/parts.js";

function willRun(names) {
  if (names.length === 0) return note("No step will run because of this.");
  return titled(`${count(names.length, "step")} will run`, chips(names));
}

function repair(
  run,
  verb,
  { fields = [], method = "POST", body = (values) => values, more, done, ...dialog },
) {
  const send = (values, dryRun) =>
    request(method, `${runPath(run)}/${verb}`, { ...body(values), dryRun });
  ask({
    ...dialog,
    fields: [...fields, reasonField()],
    preview: async (values) => [willRun((await send(values, true)).willRun), more?.(values)],
    submit: (values) => send(values, false).then(() => done),
  });
}

/** Null if the person left meanwhile: the dialog would seem to be about another run. */
async function afresh(reading, shown) {
  const here = location.pathname;
  const value = await reading.catch(() => shown);
  return location.pathname === here ? value : null;
}

/** A fix may have been registered since the page read the workflow. */
export async function redrive(run, shown) {
  const workflow = await afresh(workflowOf(run), shown);
  if (!workflow) return;
  const latest = [
    ["", `Version ${run.version}, as it is now`],
    ["latest", `Version ${workflow.latestVersion}, the latest`],
  ];
  const isBehind = workflow.latestVersion > run.version;
  repair(run, "redrive", {
    title: "Redrive run",
    intro:
      "Failed and cancelled steps start afresh, and one between retries is due at once. Nothing that has been done is undone.",
    fields: isBehind ? [choiceField("version", "Workflow version", latest)] : [],
    done: "The run was redriven.",
  });
}

export function cancel(run) {
  repair(run, "cancel", {
    title: "Cancel run",
    intro:
      "Its open steps and children are cancelled too. An attempt in flight is not stopped, but its result is ignored.",
    isDangerous: true,
    done: "The run was cancelled.",
  });
}

export function rewind(run, step) {
  repair(run, "rewind", {
    title: `Rewind to ${step}`,
    verb: "Rewind run",
    intro:
      "This step and all after it run again as new tasks, even those that completed. The state stays as it is.",
    body: (values) => ({ ...values, step }),
    done: "The run was rewound.",
  });
}

export function skip(run, step, index) {
  repair(run, "skip", {
    title: index === undefined ? `Skip ${step}` : `Skip item ${index} of ${step}`,
    verb: "Skip and go on",
    intro: "The run goes on as if it had completed with this output.",
    fields: [jsonField("output", "Output", { placeholder: "null" })],
    body: (values) => ({ ...values, step, index }),
    done: "It was skipped.",
  });
}

/** The page may be seconds behind, and an edit of an old state would be refused. */
export async function editState(shown) {
  const run = await afresh(get(runPath(shown)), shown);
  if (!run) return;
  const patchTo = (state) => {
    if (!isObject(state)) throw new Error("The state must be a JSON object, such as {}.");
    return mergePatch(run.state, state);
  };
  repair(run, "state", {
    method: "PATCH",
    title: "Edit state",
    verb: "Save state",
    intro:
      "Only what you change is sent. If a step changes the state meanwhile, the edit is refused.",
    fields: [jsonField("state", "State", { value: pretty(run.state), rows: 12 })],
    body: ({ state, reason }) => ({
      patch: patchTo(state),
      stateVersion: run.stateVersion,
      reason,
    }),
    more: ({ state }) => titled("Patch", jsonBlock(patchTo(state))),
    done: "The state was saved.",
  });
}

/** `names` are the signals on offer, the likeliest first. */
export function signal(run, names) {
  // The same key on a second try, so that a lost reply cannot store the signal twice.
  const idempotencyKey = `console-${crypto.getRandomValues(new Uint32Array(4)).join("-")}`;
  let steps;
  async function preview({ name }) {
    steps ??= outline(await workflowOf(run));
    const isOpen = (step) => ["pending", "waiting"].includes(run.steps[step.name].status);
    const takers = [...steps.values()].filter(
      (step) => step.signals.includes(name) && isOpen(step),
    );
    const taker = takers.find((step) => run.steps[step.name].waiting?.reason === "signal");
    if (!taker) return note("No step is waiting for it now. It is stored until one does.");
    const effect = taker.rejections.includes(name) ? "fails" : "completes";
    const after = downstream(steps, [taker.name]);
    return [
      note(`Step ${taker.name} ${effect}.`),
      after.length > 0 && titled("Then these run or are skipped, by their rules", chips(after)),
    ];
  }
  ask({
    title: "Send signal",
    intro: `To the run ${run.key ?? shortId(run.id)} of ${run.workflow}.`,
    fields: [
      choiceField("name", "Signal", names),
      jsonField("payload", "Payload (optional)"),
      reasonField(),
    ],
    preview,
    async submit({ name, ...body }) {
      await post(runPath(run) + path`/signals/${name}`, { ...body, idempotencyKey });
      return `Sent ${name}.`;
    },
  });
}

export function purge(run) {
  ask({
    title: "Purge run",
    intro:
      "The run, its history and its children are deleted for good, and its idempotency key is free again. No step runs.",
    isDangerous: true,
    async submit() {
      await request("DELETE", runPath(run));
      go(pageLink("runs"));
      return "The run was purged.";
    },
  });
}

export function setPaused(appId, workflow, step, isPaused) {
  const scope = `in every run of ${workflow}, present or future`;
  ask({
    title: `${isPaused ? "Pause" : "Resume"} ${step}`,
    verb: isPaused ? "Pause step" : "Resume step",
    intro: isPaused
      ? `No attempt of it starts, ${scope}. Attempts that are out finish.`
      : `Its tasks start again, ${scope}.`,
    fields: [reasonField()],
    async submit(body) {
      await post(
        workflowPath(appId, workflow) + path`/steps/${step}/${isPaused ? "pause" : "resume"}`,
        body,
      );
      return `${step} is ${isPaused ? "paused" : "resumed"}.`;
    },
  });
}
