// The dialogs that change one run.

import { getAll, path, request, runPath } from "../../lib/api.js";
import { workflowOf } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { isObject, mergePatch, pretty, refuseRounding } from "../../lib/json.js";
import { go, pageLink } from "../../lib/links.js";
import { freshRun } from "../../lib/runs.js";
import { callName, count } from "../../lib/words.js";
import { chips, jsonBlock, titled } from "../../ui/code.js";
import { afresh, ask } from "../../ui/dialog.js";
import { choiceField, eitherField, jsonField } from "../../ui/fields.js";
import { repair } from "./repair.js";

function storedSignalsField({ storedSignals }) {
  const names = [...new Set(storedSignals.map((signal) => signal.name))].join(", ");
  return names && eitherField("dropSignals", "Stored signals", `Keep ${names}`, `Drop ${names}`);
}

/** A fix may have been registered since the page read the workflow. */
export function redrive(shown, { toLatest } = {}) {
  afresh(Promise.all([freshRun(shown), workflowOf(shown)]), ([run, { latestVersion }]) => {
    const versions = [
      ["", `Version ${run.version}, as it is now`],
      ["latest", `Version ${latestVersion}, the latest`],
    ];
    repair(run, "redrive", {
      title: toLatest ? "Move to the latest version" : "Redrive run",
      intro: run.undoing
        ? "The undoing goes on. The work itself does not run again."
        : "Failed and cancelled steps start afresh, and one between retries is due at once.",
      fields: [
        latestVersion > run.version &&
          choiceField("version", "Workflow version", versions.slice(toLatest ? 1 : 0)),
        storedSignalsField(run),
      ],
      // By its number, in case yet another is registered before the button is pressed.
      body: ({ version, ...values }) => ({ ...values, version: version && latestVersion }),
      done: "The run was redriven.",
    });
  });
}

export function cancel(run, steps) {
  const hasUndo = [...steps.values()].some((step) => step.undoes || step.kind === "workflow");
  repair(run, "cancel", {
    title: run.undoing ? "Stop undoing" : "Cancel run",
    intro:
      "Its open steps and children are cancelled too. An attempt in flight is not stopped, but its result is ignored.",
    fields: [
      hasUndo &&
        !run.undoing &&
        eitherField("undo", "Its work so far", "Undo what has an undo step", "Leave it", false),
    ],
    body: (values) => (run.undoing ? { undo: false } : values),
    isDangerous: true,
    done: "The run was cancelled.",
  });
}

/** `target` is `{step, index, call}`, as the API takes them. */
function nameOf({ step, index, call }) {
  const items = Array.isArray(index) ? count(index.length, "item") : `item ${index}`;
  const task = index === undefined ? step : `${items} of ${step}`;
  return call ? `the call ${callName(call)} of ${task}` : task;
}

export function rewind(shown, target) {
  afresh(freshRun(shown), (run) =>
    repair(run, "rewind", {
      title: `Rewind to ${nameOf(target)}`,
      verb: "Rewind run",
      intro: target.call
        ? "This call and all that were recorded after it are made again, and later steps run again. The state stays as it is."
        : "This and all after it run again as new tasks, even those that completed. The state stays as it is.",
      fields: [storedSignalsField(run)],
      body: (values) => ({ ...values, ...target }),
      done: "The run was rewound.",
    }),
  );
}

export function skip(run, target) {
  const { items } = run.steps[target.step];
  const hasChoice = target.index === undefined && items?.failed > 0;
  const choices = hasChoice && [
    ["failed", `Only the ${count(items.failed, "failed item")}`],
    ["", `The whole step, with all ${count(items.total, "item")}`],
  ];
  // By their numbers, so that one which fails after the preview is not skipped unseen.
  const failedItems = async () => {
    const address = runPath(run) + path`/steps/${target.step}/items`;
    const failed = await getAll(address, { status: "failed" });
    if (failed.length === 0) throw new Error("No item has failed now. Close this and look again.");
    return { index: failed.map((item) => item.index) };
  };
  repair(run, "skip", {
    title: `Skip ${nameOf(target)}`,
    verb: "Skip and go on",
    intro: "The run goes on as if it had completed with this output.",
    fields: [
      hasChoice && choiceField("part", "What to skip", choices),
      jsonField("output", "Output", { placeholder: "null" }),
    ],
    body: async ({ part, output }) => ({ output, ...target, ...(part && (await failedItems())) }),
    more: (_, { index }) =>
      Array.isArray(index) && titled(`Skips ${count(index.length, "item")}`, chips(index, 20)),
    done: "It was skipped.",
  });
}

export function editState(shown) {
  afresh(freshRun(shown), (run) => {
    const check = (state) => {
      if (!isObject(state)) throw new Error("The state must be a JSON object, such as {}.");
      return refuseRounding(mergePatch(run.state, state));
    };
    const typed = { value: pretty(run.state), rows: 10, required: true, check };
    repair(run, "state", {
      method: "PATCH",
      title: "Edit state",
      verb: "Save state",
      intro:
        "Only what you change is sent. If a step changes the state meanwhile, the edit is refused.",
      fields: [jsonField("patch", "State", typed)],
      body: ({ patch }) => ({ patch, stateVersion: run.stateVersion }),
      more: (reply) => titled("Changes", jsonBlock(mergePatch(run.state, reply.run.state))),
      done: "The state was saved.",
    });
  });
}

export function purge(run) {
  ask({
    title: "Purge run",
    intro: [
      "The run, its history and its children are ",
      h("b", "deleted for good"),
      ", and its idempotency key is free again. No step runs.",
    ],
    fields: [eitherField("deliveries", "Its deliveries", "Keep them", "Erase them too")],
    isDangerous: true,
    async submit(body) {
      await request("DELETE", runPath(run), body);
      go(pageLink("runs"));
      return "The run was purged.";
    },
  });
}
