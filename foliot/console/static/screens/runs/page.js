// Runs, across apps.

import { listPath } from "../../lib/api.js";
import { appsIn, caller, mayOperate, maySee } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { runsWith } from "../../lib/runs.js";
import { count } from "../../lib/words.js";
import {
  button,
  empty,
  heading,
  link,
  moreButton,
  muted,
  noApps,
  note,
  row,
  table,
} from "../../ui/parts.js";
import { askForBulkJob } from "../jobs/dialog.js";
import { RUN_COLUMNS } from "./columns.js";
import { filterBar, filterOf } from "./filters.js";
import { StillList } from "./still-list.js";

const RUN_ID = /^[\da-f-]{36}$/i;
const LABEL = /^\w+:./;

export function noRuns(appId = caller.apps[0].id, workflow = "WORKFLOW") {
  const command = `foliot runs start ${workflow} --app ${appId}`;
  return empty("No runs yet", "A webhook or a schedule starts one. So does this:", command);
}

function noMatch({ key, ...query }) {
  const asLabel = pageLink("runs", { ...query, label: [...(query.label ?? []), key] });
  return empty("No runs match", [
    "A key must match exactly. Remove a filter to see more. ",
    LABEL.test(key) && link(asLabel, `Look for the label ${key}`),
  ]);
}

export function showRuns(view) {
  const { app } = view.query;
  const filter = filterOf(view.query);
  const list = new StillList(listPath(app, "runs"), filter, view.place.pages);
  let withThatId = [];
  const selected = new Set();
  const after = (act) => (event) => {
    act(event);
    draw();
  };

  function checkbox(name, runs) {
    const checked = runs.length > 0 && runs.every((run) => selected.has(run.id));
    const onchange = after(() => {
      for (const run of runs) selected[checked ? "delete" : "add"](run.id);
    });
    return h("input", { type: "checkbox", "aria-label": name, checked, onchange });
  }

  function toolbar(operable) {
    const chosen = operable.filter((run) => selected.has(run.id));
    const appIds = appsIn(view).filter(mayOperate);
    const byApp = [...Map.groupBy(chosen, (run) => run.appId)];
    const onChosen = () =>
      askForBulkJob(byApp.map(([appId, runs]) => ({ appId, runIds: runs.map((run) => run.id) })));
    const onMatching = () => askForBulkJob(appIds.map((appId) => ({ appId, filter })));
    const { unseen } = list;
    return h(
      "header.toolbar",
      row(
        muted(`${count(list.runs.length, "run")}${list.cursor ? " shown" : ""}`),
        unseen > 0 &&
          button(
            `Show ${count(unseen, "new run")}`,
            after(() => list.showNewest(selected)),
            "link",
          ),
      ),
      chosen.length > 0
        ? button(`Act on ${chosen.length} selected`, onChosen, "primary")
        : appIds.length > 0 && button("Act on all matching", onMatching),
    );
  }

  function results() {
    if (caller.apps.length === 0) return noApps();
    if (!list.runs) return h("div.padded.muted", "Loading…");
    if (withThatId.length > 0) {
      const said = note("No run matches, but this one has that id.");
      return [h("header", said), table(Object.values(RUN_COLUMNS), withThatId)];
    }
    if (list.runs.length === 0)
      return Object.keys(filter).length ? noMatch(view.query) : noRuns(app);
    const operable = list.runs.filter((run) => mayOperate(run.appId) && run.status !== "purged");
    const tick = [
      checkbox("Select all shown", operable),
      (run) => operable.includes(run) && checkbox(`Select ${run.key ?? run.id}`, [run]),
      "w-tick",
    ];
    return [
      toolbar(operable),
      table([...(operable.length ? [tick] : []), ...Object.values(RUN_COLUMNS)], list.runs),
      moreButton(view, list),
    ];
  }

  const draw = () =>
    view.draw(
      "Runs",
      heading("Runs"),
      filterBar(view),
      h("section.card", { "aria-label": "Runs" }, results()),
    );
  async function load() {
    await list.refresh();
    list.runs = list.runs.filter((run) => run.status !== "purged" || maySee(run.appId));
    const mayBeId = list.runs.length === 0 && RUN_ID.test(filter.key);
    withThatId = mayBeId ? [...(await runsWith([filter.key.toLowerCase()])).values()] : [];
    draw();
  }

  // At once, or the last filter's rows and buttons would stand under this one.
  draw();
  view.keepFresh(load, () => 3000);
}
