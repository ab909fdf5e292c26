// The home page: what is stuck, failing, or waiting for a person.

import { appPath, get, listPath } from "../../lib/api.js";
import { appName, appsIn, caller } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { appLink, pageLink } from "../../lib/links.js";
import { inTurns } from "../../lib/pacing.js";
import { runsWith } from "../../lib/runs.js";
import { number, sum } from "../../lib/words.js";
import { appFilter, empty, heading, link, noApps, warning } from "../../ui/parts.js";
import { statusIcon, toneOf } from "../../ui/status.js";
import { noRuns } from "../runs/page.js";
import { gathered, lists } from "./lists.js";
import { loadCounts, plot } from "./plot.js";

const MOST_RUNS = 6;
const COUNTS_REFRESH_MS = 15_000;

const failedIn = (health) => sum(health.failures, (group) => group.failed);

function tiles(view, healths) {
  const tile = (title, status, of, filter, suffix = "") =>
    h(
      "a.card.tile",
      {
        href: pageLink("runs", { app: view.query.app, ...filter }),
        class: toneOf(sum(healths, of) ? status : "none"),
      },
      h("span.with-icon", statusIcon(status), title),
      h("b", number(sum(healths, of)) + suffix),
    );
  const atLeast = healths.some((health) => health.moreFailures) ? "+" : "";
  return h(
    "div.tiles",
    tile("Stuck", "stuck", (health) => health.stuck, { stuck: true }),
    tile("Failed", "failed", failedIn, { status: "failed" }, atLeast),
    tile("Running", "running", (health) => health.running, { status: "running" }),
    tile("Tasks due", "waiting", (health) => health.backlog.total, { status: "running" }),
  );
}

async function nearestTheirTimeout(healths) {
  const timeout = (wait) => (wait.until ? Date.parse(wait.until) : Number.MAX_SAFE_INTEGER);
  const ids = gathered(healths, (health) => health.signalWaits.nearest)
    .sort((a, b) => timeout(a) - timeout(b))
    .slice(0, MOST_RUNS)
    .map((wait) => wait.runId);
  const runs = await runsWith(ids);
  return ids.map((id) => runs.get(id)).filter(Boolean);
}

function handlerProblems(healths) {
  return healths
    .filter((health) => health.handlerProblem && health.lastPush?.outcome === "failed")
    .map(({ appId, handlerProblem }) =>
      warning(link(appLink(appId), appName(appId)), ": ", handlerProblem),
    );
}

export function showAttention(view) {
  const { app } = view.query;
  const runs = async (filter) =>
    (await get(listPath(app, "runs"), { limit: MOST_RUNS, ...filter })).items;
  const health = async (appId) => ({ ...(await get(`${appPath(appId)}/health`)), appId });
  const draw = (...body) =>
    view.draw("Needs attention", heading("Needs attention", { actions: appFilter(view) }), body);
  let [counts, countedAt, countedFor] = [null, 0, null];

  view.keepFresh(async () => {
    if (caller.apps.length === 0) return draw(h("section.card", noApps()));
    const [[newest], stuck, healths] = await Promise.all([
      runs({ limit: 1 }),
      runs({ stuck: true }),
      inTurns(appsIn(view), health),
    ]);
    const waiting = await nearestTheirTimeout(healths);
    // Counting is costly, so the plot is read again when the tiles give a reason to.
    const standing = [newest?.id, healths.map((each) => [each.running, failedIn(each)])].join();
    if (view.wasAsked || standing !== countedFor || Date.now() - countedAt > COUNTS_REFRESH_MS) {
      [counts, countedAt, countedFor] = [await loadCounts(view), Date.now(), standing];
    }
    const cards = lists(view, { healths, stuck, waiting });
    const calm = newest
      ? empty(
          "Nothing needs attention",
          "No run is stuck, failed or waiting for a signal, and no step is paused.",
        )
      : noRuns(app);
    draw(
      handlerProblems(healths),
      tiles(view, healths),
      newest && plot(view, counts),
      cards.some(Boolean) ? cards : h("section.card", calm),
    );
  });
}
