// One workflow, at one of its versions.

import { appPath, get, post, workflowPath } from "../../lib/api.js";
import { appName, mayOperate } from "../../lib/caller.js";
import { kindLabel, outline } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { pretty } from "../../lib/json.js";
import { go, pageLink, publicUrl, runLink } from "../../lib/links.js";
import { jsonBlock, textBlock, titled } from "../../ui/code.js";
import { ask } from "../../ui/dialog.js";
import { jsonField, textField } from "../../ui/fields.js";
import { graph, layOut, revealChosenStep } from "../../ui/graph.js";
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
} from "../../ui/parts.js";
import { badge, toneOf } from "../../ui/status.js";
import { setPaused } from "../run/actions.js";
import { RUN_COLUMNS } from "../runs/columns.js";
import { noRuns } from "../runs/page.js";

const MOST_VERSIONS = 500;
const SYMBOLS = { task: "play", sleep: "clock", wait: "inbox", signal: "leave", workflow: "graph" };
const BLANKS = new Map([
  ["string", ""],
  ["integer", 0],
  ["number", 0],
  ["boolean", false],
  ["array", []],
  ["object", {}],
]);

function startRun(appId, workflow) {
  const { required = [], properties = {} } = workflow.definition.params_schema ?? {};
  const blank = Object.fromEntries(
    required.map((name) => [name, BLANKS.get(properties[name]?.type) ?? null]),
  );
  ask({
    title: "Start a run",
    verb: "Start run",
    intro: `Of ${workflow.id}, version ${workflow.latestVersion}.`,
    fields: [
      jsonField("params", "Parameters", { value: pretty(blank), rows: 8 }),
      textField("idempotencyKey", "Idempotency key (optional)", {
        hint: "If a run has this key, that run opens instead.",
      }),
    ],
    async submit(values) {
      const run = await post(`${appPath(appId)}/runs`, { workflow: workflow.id, ...values });
      go(runLink(appId, run.id));
    },
  });
}

function header(view, appId, workflow) {
  const { id, latestVersion, triggerPath, definition } = workflow;
  const versions = Array.from({ length: Math.min(latestVersion, MOST_VERSIONS) }, (_, back) => [
    latestVersion - back,
    `Version ${latestVersion - back}${back ? "" : " (latest)"}`,
  ]);
  const { schedule, trigger } = definition;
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
        mayOperate(appId) && button("Start a run", () => startRun(appId, workflow), "primary"),
      ],
    }),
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
      ["Schedule", schedule && [code(schedule.cron), ` ${schedule.timezone ?? "UTC"}`]],
      ["Next scheduled run", workflow.nextRunAt && time(workflow.nextRunAt)],
      ["Registered", [time(workflow.createdAt), ` by ${workflow.createdBy}`]],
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
      "div.padded",
      titled(
        kindLabel(step),
        Object.keys(step.keys).length ? jsonBlock(step.keys) : note("It has the default settings."),
      ),
    ),
  );
}

export function showWorkflow(view, appId, id) {
  let workflow;
  let runs;

  function draw() {
    const steps = outline(workflow);
    const chosen =
      steps.get(view.query.step) ?? steps.get(workflow.pausedSteps[0]) ?? [...steps.values()][0];
    const describe = (name) => {
      const step = steps.get(name);
      if (workflow.pausedSteps.includes(name))
        return { tone: toneOf("paused"), symbol: icon("pause"), caption: "Paused" };
      const symbol = icon(SYMBOLS[step.kind] ?? SYMBOLS.task);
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
      header(view, appId, workflow),
      h("div.card", graph(layOut(steps), describe, chosen.name, choose)),
      h(
        "div.split",
        card("File", h("div.padded", textBlock(workflow.source))),
        stepPanel(appId, workflow, chosen),
      ),
      card(
        "Recent runs",
        runs.length ? table([status, run, now, started], runs) : noRuns(appId, workflow.id),
        link(pageLink("runs", { app: appId, workflow: id }), "See all"),
      ),
    );
  }

  view.keepFresh(
    async () => {
      workflow = await get(workflowPath(appId, id), { version: view.query.version });
      runs = (await get(`${appPath(appId)}/runs`, { workflow: id, limit: 5 })).items;
      draw();
    },
    () => 10_000,
  );
}
