// What came to the triggers, newest first.

import { appPath, get, getAll, listPath } from "../../lib/api.js";
import { appName, caller, maySee } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { deliveryLink } from "../../lib/links.js";
import { Pages } from "../../lib/pages.js";
import { label, squeezed } from "../../lib/words.js";
import {
  appFilter,
  button,
  choiceFilter,
  code,
  empty,
  heading,
  link,
  moreButton,
  noApps,
  row,
  searchFilter,
  table,
  time,
  twoLines,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { followUpOf } from "./page.js";
import { replayButton, runOf } from "./replay.js";

const OUTCOMES = ["accepted", "applied", "ignored", "deduplicated", "rejected", "forbidden"];

const COLUMNS = [
  ["Outcome", (each) => badge(each.outcome), "w-status"],
  [
    "Delivery",
    (each) => [
      twoLines(link(deliveryLink(each.appId, each.id), each.workflow), [
        time(each.at),
        ` · ${appName(each.appId)}`,
        each.replayOf && " · a replay",
        each.replays.length > 0 && " · replayed",
      ]),
      each.eventId && h("div", code(squeezed(each.eventId, 60))),
    ],
    "w-run",
  ],
  [
    "Reason",
    (each) => h("div.two-lines", each.outcome === "applied" ? followUpOf(each) : each.reason),
    "wide-only",
  ],
  [
    "Run",
    (each) => runOf(each.appId, each.replays.find((replay) => replay.runId && !each.runId) ?? each),
    "w-short wide-only",
  ],
  ["", replayButton, "figure w-short"],
];

function nothing(isFiltered) {
  if (caller.apps.length === 0) return noApps();
  if (isFiltered) {
    return empty(
      "No deliveries match",
      "An event id must match exactly, and is the one that the trigger's dedup reads. Remove a filter to see more.",
    );
  }
  return empty(
    "No deliveries yet",
    "Send a signed one to a workflow's trigger, as its real sender would:",
    "foliot send workflow.yaml payload.json",
  );
}

export function showDeliveries(view) {
  const { app, outcome, workflow, eventId } = view.query;
  const [address, filter] = [listPath(app, "deliveries"), { outcome, workflow, eventId }];
  const deliveries = new Pages(address, filter, view.place.pages);
  const outcomes = [["", "All outcomes"], ...OUTCOMES.map((each) => [each, label(each)])];
  let workflows;

  // Rows hold still, so that Replay never slides under the pointer. Newer ones are offered.
  view.keepFresh(async () => {
    workflows ??= app ? (await getAll(`${appPath(app)}/workflows`)).map((each) => each.id) : [];
    const hasLostSome = deliveries.items.some((each) => !maySee(each.appId));
    if (view.wasAsked || hasLostSome || deliveries.items.length === 0) await deliveries.reload();
    const [newest] = (await get(address, { ...filter, limit: 1 })).items;
    const hasNews = newest && newest.id !== deliveries.items[0]?.id;
    view.draw(
      "Deliveries",
      heading("Deliveries", {
        beside: hasNews && button("Show new", () => view.refresh(), "link"),
      }),
      row(
        appFilter(view),
        choiceFilter(view, "outcome", "Outcome", outcomes),
        searchFilter(view, "eventId", "Event id", "Find by the sender's event id"),
        (app || workflow) &&
          choiceFilter(view, "workflow", "Workflow", [["", "All workflows"], ...workflows]),
      ),
      h(
        "section.card",
        deliveries.items.length
          ? [table(COLUMNS, deliveries.items), moreButton(view, deliveries)]
          : nothing(outcome || workflow || eventId),
      ),
    );
  });
}
