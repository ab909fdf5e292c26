// One workflow, at one of its versions.

import { appPath, get, nullIfMissing, workflowPath } from "../../lib/api.js";
import { appName, mayOperate } from "../../lib/caller.js";
import { kindLabel, outline } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { appLink, pageLink, publicUrl } from "../../lib/links.js";
import { Pages } from "../../lib/pages.js";
import { duration } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { jsonBlock, textBlock, titled } from "../../ui/code.js";
import { graph, revealChosenStep } from "../../ui/graph.js";
import { icon } from "../../ui/icons.js";
import {
  button,
  card,
  code,
  copyButton,
  facts,
  heading,
  link,
  note,
  row,
  select,
  table,
  time,
  warning,
} from "../../ui/parts.js";
import { badge, toneOf } from "../../ui/status.js";
import { RUN_COLUMNS } from "../runs/columns.js";
import { noRuns } from "../runs/page.js";
import { hasLimits, limitsCard } from "./limits.js";
import { pauseNote, setPaused } from "./pauses.js";
import { schedulesCard } from "./schedules.js";
import { startRun } from "./start.js";

const MOST_VERSIONS = 500;
const SYMBOLS = { task: "play", sleep: "clock", wait: "inbox", signal: "leave", workflow: "graph" };

function secret(appId, { name, source }) {
  return h(
    "div",
    source === "app" ? link(appLink(appId), code(name)) : [code(name), ", from the environment"],
  );
}

function header(view, appId, workflow, isDeleted) {
  const { id, latestVersion, triggerPath, definition } = workflow;
  const versions = Array.from({ length: Math.min(latestVersion, MOST_VERSIONS) }, (_, back) => [
    latestVersion - back,
    `Version ${latestVersion - back}${back ? "" : " (latest)"}`,
  ]);
  const { trigger, timeout_seconds: timeout } = definition;
  return [
    heading(id, {
      trail: [
        ["Workflows", pageLink("workflows")],
        [appName(appId), pageLink("workflows", { app: appId })],
      ],
      actions: [
        select("Version", versions, String(workflow.version), (version) =>
          view.filter({ version }),
        ),
        mayOperate(appId) &&
          !isDeleted &&
          button("Start a run", () => startRun(appId, id), "primary"),
      ],
    }),
    isDeleted && warning("This workflow was deleted. To start runs again, register its file."),
    workflow.description && note(workflow.description),
    facts([
      [
        "Trigger address",
        triggerPath &&
          h("span.with-icon", code(publicUrl + triggerPath), copyButton(publicUrl + triggerPath)),
      ],
      [
        "Deliveries",
        trigger &&
          link(
            pageLink("deliveries", { app: appId, workflow: id }),
            trigger.auth.mode === "none" ? "Not verified" : `Verified by ${trigger.auth.mode}`,
          ),
      ],
      [
        "Secrets",
        workflow.secrets.length > 0 && workflow.secrets.map((each) => secret(appId, each)),
      ],
      ["Deadline of a run", timeout && duration(1000 * Number(timeout.rawJSON ?? timeout))],
      ["Next scheduled run", workflow.nextRunAt && time(workflow.nextRunAt)],
      ["Registered", [time(workflow.createdAt), " by ", actor(appId, workflow.createdBy)]],
    ]),
  ];
}

function stepPanel(appId, workflow, step) {
  const isPaused = workflow.pausedSteps.includes(step.name);
  const toggle = () => setPaused(appId, workflow.id, step.name, !isPaused);
  return h(
    "section.card.step",
    { "aria-label": "Step" },
    h(
      "header",
      row(h("h2", step.name), isPaused && badge("paused")),
      step.kind === "task" && mayOperate(appId) && button(isPaused ? "Resume" : "Pause", toggle),
    ),
    h(
      "div.padded.stack",
      pauseNote(appId, workflow, step.name),
      titled(
        kindLabel(step),
        Object.keys(step.keys).length ? jsonBlock(step.keys) : note("It has the default settings."),
      ),
    ),
  );
}

export function showWorkflow(view, appId, id) {
  const address = workflowPath(appId, id);
  const schedules = new Pages(`${appPath(appId)}/schedules`, { workflow: id, limit: 10 });
  const limits = new Pages(`${address}/limits`, { key: view.query.key, limit: 10 });
  let [workflow, latest, runs] = [];

  function draw() {
    const steps = outline(workflow);
    const chosen =
      steps.get(view.query.step) ?? steps.get(workflow.pausedSteps[0]) ?? [...steps.values()][0];
    const describe = (name) => {
      const step = steps.get(name);
      if (workflow.pausedSteps.includes(name))
        return { tone: toneOf("paused"), symbol: icon("pause"), caption: "Paused" };
      const symbol = icon(step.undoes ? "undo" : (SYMBOLS[step.kind] ?? SYMBOLS.task));
      return { tone: "tone-plain", symbol, caption: kindLabel(step) };
    };
    const choose = (step) => {
      view.remember({ step });
      draw();
      revealChosenStep();
    };
    const { status, run, now, started } = RUN_COLUMNS;
    view.draw(
      id,
      header(view, appId, workflow, !latest),
      graph(steps, describe, chosen.name, choose),
      h(
        "div.split",
        card("File", h("div.padded", textBlock(workflow.source))),
        stepPanel(appId, workflow, chosen),
      ),
      limits.isRead && limitsCard(view, appId, limits),
      schedulesCard(view, appId, schedules),
      card(
        "Recent runs",
        runs.length ? table([status, run, now, started], runs) : noRuns(appId, workflow.id),
        link(pageLink("runs", { app: appId, workflow: id }), "See all"),
      ),
    );
  }

  view.keepFresh(async () => {
    const { version } = view.query;
    workflow = await get(address, { version });
    // A numbered version outlives the workflow's deletion.
    latest = version ? await get(address).catch(nullIfMissing) : workflow;
    [{ items: runs }] = await Promise.all([
      get(`${appPath(appId)}/runs`, { workflow: id, limit: 5 }),
      schedules.reload(),
      latest && hasLimits(latest) && limits.reload(),
    ]);
    draw();
  });
}
