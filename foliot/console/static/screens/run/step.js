// Everything about the chosen step, and what can be done to it.

import { mayOperate } from "../../lib/caller.js";
import { kindLabel } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { workflowLink } from "../../lib/links.js";
import { number, runTime } from "../../lib/words.js";
import { failure } from "../../ui/code.js";
import { button, facts, link, note, row, select, time } from "../../ui/parts.js";
import { badge, stepStatus } from "../../ui/status.js";
import { pauseNote, setPaused } from "../workflows/pauses.js";
import { rewind, skip } from "./actions.js";
import { childLink, isOpen, itemList, mayRewind, maySkip } from "./items.js";
import { inputsFrom, outputOf } from "./outputs.js";
import { signalButtons } from "./signals.js";
import { activity, openStep } from "./summary.js";

function actions({ run, workflow }, { name, kind, undoes }, step) {
  const isPaused = workflow.pausedSteps.includes(name);
  return row(
    // The summary has those of the step that it speaks of.
    name !== openStep(run) && signalButtons(run, name, step),
    mayRewind(run, step) && !undoes && button("Rewind to here", () => rewind(run, { step: name })),
    maySkip(run, step) && button("Skip", () => skip(run, { step: name })),
    kind === "task" &&
      button(isPaused ? "Resume" : "Pause", () =>
        setPaused(run.appId, run.workflow, name, !isPaused),
      ),
  );
}

export function stepPanel(page, name) {
  const { run, steps } = page;
  const [written, step] = [steps.get(name), run.steps[name]];
  const choices = Object.entries(run.steps).map(([each, its]) => [
    each,
    each === name ? each : `${each} (${stepStatus(its)})`,
  ]);
  const stepButton = (other) => other && button(other, () => page.choose(other), "link");
  const isQueuedUp = ["limit", "concurrency"].includes(step.waiting?.reason);
  const limits = link(workflowLink(run.appId, run.workflow), "See who is ahead.");
  return h(
    "section.card.step",
    { "aria-label": "Step" },
    h("header", select("Step", choices, name, page.choose), badge(stepStatus(step))),
    h(
      "div.stack.padded",
      { key: name },
      written.keys.description && note(written.keys.description),
      isOpen(step) && h("p", `It ${activity(step, false)}. `, isQueuedUp && limits),
      step.skipped && h("p", `Skipped: ${step.skipped.reason}`),
      pauseNote(run.appId, page.workflow, name),
      step.error && failure(step.error),
      mayOperate(run.appId) && actions(page, written, step),
      facts([
        ["Kind", written.undoes ? "Undo" : kindLabel(written)],
        ["Undoes", stepButton(written.undoes)],
        [step.undone ? "Undone by" : "Its undo", stepButton(written.undoneBy)],
        ["Attempts", step.attempts || null],
        ["Calls", step.calls && number(step.calls.total)],
        ["Started", step.startedAt && time(step.startedAt)],
        ["Took", step.startedAt && step.endedAt && runTime(step.startedAt, step.endedAt)],
        ["Child", childLink(run, step)],
      ]),
      step.items && itemList(page, name, step.items),
      outputOf(page, name),
      inputsFrom(page, written.undoes ? [written.undoes] : written.dependsOn),
    ),
  );
}
