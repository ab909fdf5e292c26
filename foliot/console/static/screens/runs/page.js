// Runs, across apps.

import { appPath } from "../../lib/api.js";
import { caller, mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { count } from "../../lib/words.js";
import { button, empty, heading, muted, noApps, row, table } from "../../ui/parts.js";
import { askForBulkJob } from "./bulk.js";
import { RUN_COLUMNS } from "./columns.js";
import { filterBar, filterOf } from "./filters.js";
import { StillList } from "./still-list.js";

export function noRuns(appId = caller.apps[0].id, workflow = "WORKFLOW") {
  const command = `foliot runs start ${workflow} --app ${appId}`;
  return empty("No runs yet", "A webhook or a schedule starts one. So does this:", command);
}

export function showRuns(view) {
  const { app } = view.query;
  const filter = filterOf(view.query);
  const list = new StillList(app ? `${appPath(app)}/runs` : "/runs", filter);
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
    const appIds = (app ? [app] : caller.apps.map((each) => each.id)).filter(mayOperate);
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
            after(() => list.showNewest()),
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
    if (list.runs.length === 0) {
      return Object.keys(filter).length
        ? empty("No runs match", "A key must match exactly. Remove a filter to see more.")
        : noRuns(app);
    }
    const operable = list.runs.filter((run) => mayOperate(run.appId));
    const tick = [
      checkbox("Select all shown", operable),
      (run) => mayOperate(run.appId) && checkbox(`Select ${run.key ?? run.id}`, [run]),
      "w-tick",
    ];
    const more = () => {
      list.wantsMore = true;
      view.refresh();
    };
    return [
      toolbar(operable),
      table([...(operable.length ? [tick] : []), ...Object.values(RUN_COLUMNS)], list.runs),
      list.cursor && h("footer", button("Load more", more)),
    ];
  }

  const draw = () =>
    view.draw(
      "Runs",
      heading("Runs"),
      filterBar(view),
      h("section.card", { "aria-label": "Runs" }, results()),
    );
  view.keepFresh(
    () => list.refresh().then(draw),
    () => 3000,
  );
}
