import { appPath, getAll } from "../../lib/api.js";
import { appName, appsIn } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { workflowLink } from "../../lib/links.js";
import { inTurns } from "../../lib/pacing.js";
import {
  appFilter,
  code,
  empty,
  heading,
  link,
  muted,
  noApps,
  table,
  time,
  twoLines,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";

function startedBy({ triggerPath, nextRunAt }) {
  if (!triggerPath && !nextRunAt) return muted("The API, or another run");
  return [
    triggerPath && h("div.line", code(triggerPath)),
    nextRunAt && h("div", "Schedule, next ", time(nextRunAt)),
  ];
}

const COLUMNS = [
  [
    "Workflow",
    (each) => twoLines(link(workflowLink(each.appId, each.id), each.id), each.description),
  ],
  ["App", (each) => h("div.two-lines", appName(each.appId)), "w-medium"],
  ["Started by", startedBy, "wide-only"],
  ["Steps", (each) => each.pausedSteps.length > 0 && badge("paused"), "w-short"],
  ["Version", (each) => each.version, "figure w-short wide-only"],
];

function noWorkflows(appId) {
  if (!appId) return noApps();
  const command = `foliot workflows register workflow.yaml --app ${appId}`;
  return empty("No workflows yet", "Give a file to foliot serve, or register one:", command);
}

export function showWorkflows(view) {
  const read = async (appId) =>
    (await getAll(`${appPath(appId)}/workflows`)).map((each) => ({ ...each, appId }));
  view.keepFresh(
    async () => {
      const workflows = (await inTurns(appsIn(view), read)).flat();
      view.draw(
        "Workflows",
        heading("Workflows", { actions: appFilter(view) }),
        h(
          "section.card",
          workflows.length ? table(COLUMNS, workflows) : noWorkflows(appsIn(view)[0]),
        ),
      );
    },
    () => 5000,
  );
}
