// The top of a run's page: which run it is, where it stands, and what can be done to all of it.

import { appName, mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink, runLink, workflowLink } from "../../lib/links.js";
import { runTime } from "../../lib/words.js";
import { button, code, facts, heading, link, row, time } from "../../ui/parts.js";
import { badge, runStatus, statusIcon, toneOf } from "../../ui/status.js";
import { cancel, editState, purge, redrive, setPaused, signal } from "./actions.js";
import { signalButtons } from "./step.js";
import { keyStep, sentence } from "./summary.js";

function runActions({ run, workflow, steps }) {
  const signals = [...new Set([...steps.values()].flatMap((step) => step.signals))];
  const needsRedrive = ["failed", "cancelled", "stuck", "retrying"].includes(runStatus(run));
  const offered = {
    purge: !run.parent && button("Purge", () => purge(run)),
    cancel: button("Cancel", () => cancel(run)),
    edit_state: button("Edit state", () => editState(run)),
    signal: signals.length > 0 && button("Signal", () => signal(run, signals)),
    redrive: button("Redrive", () => redrive(run, workflow), needsRedrive && "primary"),
  };
  return Object.entries(offered).map(
    ([action, element]) => run.actions.includes(action) && element,
  );
}

function remedies(run) {
  const name = keyStep(run);
  const step = run.steps[name];
  if (step.waiting?.reason !== "paused") return signalButtons(run, step);
  return button(`Resume ${name}`, () => setPaused(run.appId, run.workflow, name, false));
}

export function runHeader(page) {
  const { run } = page;
  const [status, mayAct] = [runStatus(run), mayOperate(run.appId)];
  const trail = [
    ["Runs", pageLink("runs")],
    [appName(run.appId), pageLink("runs", { app: run.appId })],
    [run.workflow, pageLink("runs", { app: run.appId, workflow: run.workflow })],
  ];
  return [
    heading(run.key ?? run.workflow, {
      trail,
      beside: badge(status),
      actions: mayAct && runActions(page),
    }),
    h(
      "div.notice.summary",
      { class: toneOf(status) },
      statusIcon(status),
      h("p", sentence(run)),
      mayAct && row(remedies(run)),
    ),
    facts([
      [
        "Workflow",
        link(workflowLink(run.appId, run.workflow, run.version), `${run.workflow} v${run.version}`),
      ],
      ["Started", time(run.createdAt)],
      [run.endedAt ? "Took" : "Running for", runTime(run.createdAt, run.endedAt)],
      [
        "Parent",
        run.parent &&
          link(runLink(run.appId, run.parent.runId, { step: run.parent.step }), run.parent.step),
      ],
      ["Idempotency key", run.idempotencyKey && code(run.idempotencyKey)],
      ["Run", code(run.id)],
    ]),
  ];
}
