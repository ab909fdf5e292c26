// The home page: what is stuck, failing, or waiting for a person.

import { appPath, get } from "../../lib/api.js";
import { appName, caller, mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink, runLink, workflowLink } from "../../lib/links.js";
import { clipped, count, number, sum } from "../../lib/words.js";
import {
  appFilter,
  button,
  card,
  empty,
  heading,
  link,
  noApps,
  note,
  row,
  table,
  time,
  twoLines,
} from "../../ui/parts.js";
import { appsInView, leftOutNote } from "../../ui/scope.js";
import { statusIcon, toneOf } from "../../ui/status.js";
import { setPaused } from "../run/actions.js";
import { signalButtons } from "../run/step.js";
import { askForBulkJob } from "../runs/bulk.js";
import { RUN_COLUMNS } from "../runs/columns.js";
import { noRuns } from "../runs/page.js";
import { loadCounts, plot } from "./plot.js";

const MOST_RUNS = 6;
const MOST_GROUPS = 20;
const COUNTS_REFRESH_MS = 60_000;

function filterFor(group) {
  const filter = { status: "failed,running", workflow: group.workflow, errorClass: group.class };
  return group.step ? { ...filter, step: group.step } : filter;
}

const place = (each) => `${each.workflow} · ${appName(each.appId)}`;
const tally = (group) =>
  [
    group.failed && `${number(group.failed)} failed`,
    group.retrying && `${number(group.retrying)} retrying`,
  ].filter(Boolean);

const FAILURE_COLUMNS = [
  [
    "Runs",
    (group) =>
      link(
        pageLink("runs", { app: group.appId, ...filterFor(group) }),
        tally(group).map((text) => h("div", text)),
      ),
    "w-status",
  ],
  [
    "Step",
    (group) => twoLines(h("b", group.step ?? "At the start"), place(group)),
    "w-name wide-only",
  ],
  [
    "Sample",
    (group) =>
      twoLines(
        h(
          "a.plain",
          { href: runLink(group.appId, group.runId), title: group.message },
          clipped(group.message, 200),
        ),
        [h("span.narrow-only", `${group.step ?? group.workflow} · `), h("code", group.class)],
      ),
  ],
  [
    "",
    (group) =>
      mayOperate(group.appId) &&
      button("Redrive", () => askForBulkJob([{ appId: group.appId, filter: filterFor(group) }])),
    "figure w-short",
  ],
];

const PAUSE_COLUMNS = [
  [
    "Step",
    (pause) => twoLines(link(workflowLink(pause.appId, pause.workflow), pause.step), place(pause)),
    "w-name",
  ],
  [
    "Paused",
    (pause) => twoLines(pause.reason || "No reason given", [`${pause.actor}, `, time(pause.at)]),
    "wide-only",
  ],
  ["Held", (pause) => count(pause.backlog, "task"), "figure w-short"],
  [
    "",
    (pause) =>
      mayOperate(pause.appId) &&
      button("Resume", () => setPaused(pause.appId, pause.workflow, pause.step, false)),
    "figure w-short",
  ],
];

function approval(run) {
  const [name, step] =
    Object.entries(run.steps).find(([, each]) => each.waiting?.reason === "signal") ?? [];
  if (!step) return "";
  const { signals, until } = step.waiting;
  return h(
    "div.row.spread",
    h(
      "div.grow",
      twoLines(h("b", name), [
        `For ${signals.join(" or ")}`,
        until && [", times out ", time(until)],
      ]),
    ),
    mayOperate(run.appId) && row(signalButtons(run, step)),
  );
}

function tile(title, status, value, href) {
  return h(
    "a.card.tile",
    { href, class: toneOf(value === "0" ? "none" : status) },
    h("span.with-icon", statusIcon(status), title),
    h("b", value),
  );
}

function sections(view, { healths, stuck, waiting }) {
  const everyApps = (name) =>
    healths.flatMap((health) => health[name].map((each) => ({ ...each, appId: health.appId })));
  const failures = everyApps("failures").toSorted((a, b) => b.count - a.count);
  const pauses = everyApps("pauses");
  const runs = (filter) => pageLink("runs", { app: view.query.app, ...filter });
  const total = (of) => number(sum(healths, of));
  const areCut = healths.some((health) => health.moreFailures);
  const { status, run, now, started } = RUN_COLUMNS;
  const seeAll = (filter) => link(runs(filter), "See all");
  return {
    tiles: h(
      "div.tiles",
      tile(
        "Stuck",
        "stuck",
        total((health) => health.stuck),
        runs({ stuck: true }),
      ),
      tile(
        "Failed",
        "failed",
        number(sum(failures, (group) => group.failed)) + (areCut ? "+" : ""),
        runs({ status: "failed" }),
      ),
      tile(
        "Running",
        "running",
        total((health) => health.running),
        runs({ status: "running" }),
      ),
      tile(
        "Tasks due",
        "waiting",
        total((health) => health.backlog.total),
        runs({ status: "running" }),
      ),
    ),
    lists: [
      stuck.length > 0 &&
        card("Stuck runs", table([status, run, now, started], stuck), seeAll({ stuck: true })),
      failures.length > 0 &&
        card(
          "Failures",
          [
            table(FAILURE_COLUMNS, failures.slice(0, MOST_GROUPS)),
            (areCut || failures.length > MOST_GROUPS) &&
              h("footer", note("These are the largest groups; there are more.")),
          ],
          seeAll({ status: "failed" }),
        ),
      waiting.length > 0 &&
        card(
          "Approvals and other signals",
          table([run, ["Waiting at", approval]], waiting),
          seeAll({ waitingFor: "signal" }),
        ),
      pauses.length > 0 && card("Paused steps", table(PAUSE_COLUMNS, pauses)),
    ],
  };
}

export function showAttention(view) {
  const { app } = view.query;
  const runs = async (filter) =>
    (await get(app ? `${appPath(app)}/runs` : "/runs", { limit: MOST_RUNS, ...filter })).items;
  const health = async (appId) => ({ ...(await get(`${appPath(appId)}/health`)), appId });
  const draw = (...body) =>
    view.draw("Needs attention", heading("Needs attention", { actions: appFilter(view) }), body);
  let [counts, countedAt, hasRuns] = [null, 0, false];

  view.keepFresh(async () => {
    if (caller.apps.length === 0) return draw(h("section.card", noApps()));
    hasRuns ||= (await runs({ limit: 1 })).length > 0;
    const [stuck, waiting, ...healths] = await Promise.all([
      runs({ stuck: true }),
      runs({ waitingFor: "signal" }),
      ...appsInView(view).map(health),
    ]);
    if (view.wasAsked || !hasRuns || Date.now() - countedAt > COUNTS_REFRESH_MS) {
      [counts, countedAt] = [await loadCounts(view), hasRuns ? Date.now() : 0];
    }
    const { tiles, lists } = sections(view, { healths, stuck, waiting });
    const calm = hasRuns
      ? empty(
          "Nothing needs attention",
          "No run is stuck, failed or waiting for a signal, and no step is paused.",
        )
      : noRuns(app);
    draw(
      leftOutNote(view),
      tiles,
      hasRuns && plot(view, counts),
      lists.some(Boolean) ? lists : h("section.card", calm),
    );
  });
}
