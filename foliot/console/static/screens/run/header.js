// The top of a run's page: which run it is, where it stands, and what can be done to all of it.

import { appName, mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { appLink, pageLink, runLink, workflowLink } from "../../lib/links.js";
import { moment, runTime } from "../../lib/words.js";
import { button, code, facts, heading, link, row, time, warning } from "../../ui/parts.js";
import { badge, runStatus, statusIcon, stepStatus, toneOf } from "../../ui/status.js";
import { labelLinks } from "../runs/columns.js";
import { setPaused } from "../workflows/pauses.js";
import { cancel, editState, purge, redrive } from "./actions.js";
import { signal, signalButtons, storedSignals } from "./signals.js";
import { openStep, sentence } from "./summary.js";

const { traceUrl } = document.documentElement.dataset;

const hasStopped = (run) => run?.status === "failed" || run?.status === "cancelled";

function needsRedrive(run, steps) {
  const isMendable = ([name, step]) =>
    stepStatus(step) === "retrying" ||
    (step.items && run.stuck) ||
    (Boolean(run.undoing) === Boolean(steps.get(name).undoes) &&
      !steps.get(name).keys.continue_on_error &&
      (step.status === "failed" || step.items?.failed > 0));
  return hasStopped(run) || Object.entries(run.steps).some(isMendable);
}

function runActions({ run, workflow, steps }) {
  const signals = [...new Set([...steps.values()].flatMap((step) => step.signals))];
  const move = () => redrive(run, { toLatest: true });
  const offered = {
    purge: !run.parent && button("Purge", () => purge(run)),
    cancel: button(run.undoing ? "Stop undoing" : "Cancel", () => cancel(run, steps)),
    edit_state: button("Edit state", () => editState(run)),
    signal: signals.length > 0 && button("Signal", () => signal(run, signals)),
    redrive: needsRedrive(run, steps)
      ? button("Redrive", () => redrive(run), "primary")
      : workflow.latestVersion > run.version &&
        button(`Move to version ${workflow.latestVersion}`, move),
  };
  return Object.entries(offered).map(
    ([action, element]) => run.actions.includes(action) && element,
  );
}

function remedies(run) {
  const name = openStep(run);
  if (!name) return null;
  if (run.steps[name].waiting?.reason !== "paused")
    return signalButtons(run, name, run.steps[name]);
  return button(`Resume ${name}`, () => setPaused(run.appId, run.workflow, name, false));
}

/** A parent does not hear of a child that was repaired by itself. */
function familyAdvice({ run, relatives }) {
  const offer = (parent) =>
    mayOperate(run.appId) && button("Redrive the parent", () => redrive(parent), "link");
  const parent = relatives.get(run.parent?.runId);
  if (hasStopped(parent) && !hasStopped(run) && parent.steps[run.parent.step]?.error) {
    return warning(
      "Its parent has stopped, and takes this run's result only once redriven. ",
      offer(parent),
    );
  }
  const [name, step] =
    Object.entries(run.steps).find(
      ([, each]) =>
        each.status === "failed" &&
        relatives.has(each.childRunId) &&
        !hasStopped(relatives.get(each.childRunId)),
    ) ?? [];
  return (
    step &&
    warning(
      `The child of ${name} was repaired since, and is ${relatives.get(step.childRunId).status}. `,
      offer(run),
    )
  );
}

function blockedAdvice(run) {
  const isBlocked = Object.values(run.steps).some(
    (step) => step.error?.class === "blocked_address",
  );
  return (
    isBlocked &&
    warning(
      "This server may not push to the handler's address. ",
      link(appLink(run.appId), "The app's settings say what to change."),
    )
  );
}

function trace({ traceparent }) {
  const id = traceparent?.split("-")[1];
  if (!id || !traceUrl) return id && code(id);
  const href = traceUrl.replaceAll("{trace_id}", id);
  return h("a", { href, target: "_blank", rel: "noreferrer" }, code(id));
}

export function runHeader(page) {
  const { run } = page;
  const [status, mayAct] = [runStatus(run), mayOperate(run.appId)];
  const trail = [
    ["Runs", pageLink("runs")],
    [appName(run.appId), pageLink("runs", { app: run.appId })],
    [run.workflow, pageLink("runs", { app: run.appId, workflow: run.workflow })],
  ];
  const { version } = run;
  return [
    heading(run.key ?? run.workflow, {
      trail,
      beside: badge(status),
      actions: mayAct && runActions(page),
    }),
    h(
      "div.stack.notices",
      h(
        "div.notice.summary",
        { class: toneOf(status) },
        statusIcon(status),
        h("p", sentence(run)),
        mayAct && row(remedies(run)),
      ),
      familyAdvice(page),
      blockedAdvice(run),
      storedSignals(run),
    ),
    facts([
      [
        "Workflow",
        link(workflowLink(run.appId, run.workflow, { version }), `${run.workflow} v${version}`),
      ],
      ["Started", time(run.createdAt)],
      [run.endedAt ? "Took" : "Running for", runTime(run.createdAt, run.endedAt)],
      ["Deadline", run.deadline && !run.endedAt && !run.undoing && time(run.deadline)],
      ["Scheduled for", run.scheduledAt && moment(run.scheduledAt)],
      [
        "Parent",
        run.parent &&
          link(runLink(run.appId, run.parent.runId, { step: run.parent.step }), run.parent.step),
      ],
      ["Labels", labelLinks(run)],
      ["Idempotency key", run.idempotencyKey && code(run.idempotencyKey)],
      ["Run", code(run.id)],
      ["Trace", trace(run)],
    ]),
  ];
}
