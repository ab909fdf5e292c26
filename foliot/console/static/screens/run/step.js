// Everything about the chosen step, and what can be done to it.

import { mayOperate } from "../../lib/caller.js";
import { kindLabel } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { runLink } from "../../lib/links.js";
import { clipped, label, number, runTime, shortId } from "../../lib/words.js";
import { failure, jsonBlock, titled } from "../../ui/code.js";
import {
  button,
  facts,
  link,
  moreButton,
  note,
  progress,
  row,
  select,
  time,
} from "../../ui/parts.js";
import { badge, stepStatus } from "../../ui/status.js";
import { rewind, setPaused, signal, skip } from "./actions.js";
import { inputsFrom, outputOf } from "./outputs.js";
import { activity, itemsDone } from "./summary.js";

const STATUSES = ["failed", "running", "waiting", "pending", "completed", "skipped", "cancelled"];

const isOpen = (work) => ["pending", "waiting", "running"].includes(work.status);
const maySkip = (work) => ["failed", "cancelled", "waiting", "running"].includes(work.status);
const childLink = (run, work) =>
  work.childRunId && link(runLink(run.appId, work.childRunId), `Run ${shortId(work.childRunId)}`);

export function signalButtons(run, step) {
  return (step.waiting?.signals ?? []).map((name) =>
    button(`Send ${name}`, () => signal(run, [name])),
  );
}

function actions({ run, workflow }, { name, kind }, step) {
  const isPaused = workflow.pausedSteps.includes(name);
  return row(
    step.status !== "pending" && button("Rewind to here", () => rewind(run, name)),
    maySkip(step) && button("Skip", () => skip(run, name)),
    kind === "task" &&
      button(isPaused ? "Resume" : "Pause", () =>
        setPaused(run.appId, run.workflow, name, !isPaused),
      ),
  );
}

function itemRow(run, name, item) {
  const summary = h(
    "summary",
    h("code.muted", item.index),
    badge(stepStatus(item)),
    h("code.line", clipped(JSON.stringify(item.item), 80)),
  );
  return h(
    "details.item",
    { key: item.index },
    summary,
    h(
      "div.stack",
      isOpen(item) && note(`It ${activity(item, false)}.`),
      item.error && failure(item.error),
      childLink(run, item),
      titled("Item", jsonBlock(item.item)),
      item.output !== null && titled("Output", jsonBlock(item.output)),
      mayOperate(run.appId) &&
        maySkip(item) &&
        row(button("Skip item", () => skip(run, name, item.index))),
    ),
  );
}

function itemList(page, name, counts) {
  const { run, view, items } = page;
  const choices = [["", "All items"], ...STATUSES.map((status) => [status, label(status)])];
  return titled(
    `Items${counts.failed ? `, ${number(counts.failed)} failed` : ""}`,
    h(
      "div.row.spread",
      progress(itemsDone(counts), counts.total),
      select("Item status", choices, view.query.items, page.filterItems),
    ),
    items &&
      h(
        "div.items",
        items.items.map((item) => itemRow(run, name, item)),
        moreButton(view, items),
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
  return h(
    "section.card.step",
    { "aria-label": "Step" },
    h("header", select("Step", choices, name, page.choose), badge(stepStatus(step))),
    h(
      "div.stack.padded",
      { key: name },
      written.keys.description && note(written.keys.description),
      isOpen(step) && h("p", `It ${activity(step, false)}.`),
      step.skipped && h("p", `Skipped: ${step.skipped.reason}`),
      step.error && failure(step.error),
      mayOperate(run.appId) && actions(page, written, step),
      facts([
        ["Kind", kindLabel(written)],
        ["Attempts", step.attempts || null],
        ["Started", step.startedAt && time(step.startedAt)],
        ["Took", step.startedAt && step.endedAt && runTime(step.startedAt, step.endedAt)],
        ["Child", childLink(run, step)],
      ]),
      step.items && itemList(page, name, step.items),
      outputOf(page, name),
      inputsFrom(page, written.dependsOn),
    ),
  );
}
