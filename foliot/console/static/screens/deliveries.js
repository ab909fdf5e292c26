// What came to the triggers, and what became of it.

import { appPath, deliveryPath, get, post } from "../lib/api.js";
import { appName, caller, mayOperate } from "../lib/caller.js";
import { h } from "../lib/dom.js";
import { deliveryLink, go, pageLink, runLink, workflowLink } from "../lib/links.js";
import { Pages } from "../lib/pages.js";
import { label, shortId } from "../lib/words.js";
import { textBlock, titled } from "../ui/code.js";
import { ask } from "../ui/dialog.js";
import {
  appChoices,
  button,
  code,
  empty,
  facts,
  heading,
  link,
  moreButton,
  noApps,
  note,
  select,
  table,
  time,
  twoLines,
} from "../ui/parts.js";
import { badge } from "../ui/status.js";

const OUTCOMES = ["accepted", "ignored", "deduplicated", "rejected", "forbidden"];

const runOf = (appId, delivery) =>
  delivery.runId && link(runLink(appId, delivery.runId), shortId(delivery.runId));

function replayButton(appId, delivery) {
  const replay = () =>
    ask({
      title: "Replay delivery",
      intro: `It goes through the filter, duplicate check and schema that ${delivery.workflow} has today. Its proof is not checked again. If the trigger has no duplicate check, a delivery that was accepted starts a second run.`,
      async submit() {
        const entry = await post(`${deliveryPath(appId, delivery.id)}/replay`);
        go(deliveryLink(appId, entry.id));
        return `The replay was ${entry.outcome}.`;
      },
    });
  return delivery.replayable && mayOperate(appId) && button("Replay", replay);
}

export function deliveryDetails(appId, delivery) {
  const headers = Object.entries(delivery.headers ?? {}).map(
    ([name, value]) => `${name}: ${value}`,
  );
  return h(
    "div.stack",
    facts([
      ["Received", link(deliveryLink(appId, delivery.id), time(delivery.at))],
      [
        "Workflow",
        link(workflowLink(appId, delivery.workflow, delivery.version), delivery.workflow),
      ],
      ["Address", delivery.path && code(delivery.path)],
      ["Run", runOf(appId, delivery)],
      [
        "Replay of",
        delivery.replayOf && [
          link(deliveryLink(appId, delivery.replayOf), shortId(delivery.replayOf)),
          ` by ${delivery.actor}`,
        ],
      ],
    ]),
    delivery.reason && titled("Reason", h("p", delivery.reason)),
    delivery.body === null
      ? note(
          "It was not verified, so only the reason and the time were kept, and it cannot be replayed.",
        )
      : [
          titled(
            delivery.bodyEncoding === "base64" ? "Body, in base64" : "Body",
            textBlock(delivery.body),
          ),
          titled("Headers", textBlock(headers.join("\n"))),
        ],
  );
}

export function showDelivery(view, appId, id) {
  const trail = [
    ["Deliveries", pageLink("deliveries")],
    [appName(appId), pageLink("deliveries", { app: appId })],
  ];
  view.keepFresh(
    async () => {
      const delivery = await get(deliveryPath(appId, id));
      view.draw(
        "Delivery",
        heading(`Delivery to ${delivery.workflow}`, {
          trail,
          beside: badge(delivery.outcome),
          actions: replayButton(appId, delivery),
        }),
        h("section.card.padded", deliveryDetails(appId, delivery)),
      );
    },
    () => 60_000,
  );
}

export function showDeliveries(view) {
  const { app = caller.apps[0]?.id, outcome, workflow } = view.query;
  if (!app) return view.draw("Deliveries", heading("Deliveries"), h("section.card", noApps()));
  const address = `${appPath(app)}/deliveries`;
  const deliveries = new Pages(address, { outcome, workflow });
  const columns = [
    ["Outcome", (each) => badge(each.outcome), "w-status"],
    [
      "Delivery",
      (each) =>
        twoLines(link(deliveryLink(app, each.id), each.workflow), [
          time(each.at),
          each.replayOf && " · a replay",
        ]),
      "w-name",
    ],
    ["Reason", (each) => h("div.two-lines", { title: each.reason }, each.reason), "wide-only"],
    ["Run", (each) => runOf(app, each), "w-short wide-only"],
    ["", (each) => replayButton(app, each), "figure w-short"],
  ];
  const nothing =
    outcome || workflow
      ? empty("No deliveries match", "Remove a filter to see more.")
      : empty(
          "No deliveries yet",
          "Send a signed one to a workflow's trigger, as its real sender would:",
          "foliot send workflow.yaml payload.json",
        );
  const outcomes = [["", "All outcomes"], ...OUTCOMES.map((each) => [each, label(each)])];
  let workflows;

  // Rows hold still, so that Replay never slides under the pointer. Newer ones are offered.
  view.keepFresh(async () => {
    workflows ??= (await get(`${appPath(app)}/workflows`, { limit: 500 })).items.map(
      (each) => each.id,
    );
    if (view.wasAsked || deliveries.items.length === 0) await deliveries.reload();
    const [newest] = (await get(address, { outcome, workflow, limit: 1 })).items;
    const hasNews = newest && newest.id !== deliveries.items[0]?.id;
    view.draw(
      "Deliveries",
      heading("Deliveries", {
        beside: hasNews && button("Show new", () => view.refresh(), "link"),
        actions: [
          select("App", appChoices(), app, (chosen) =>
            view.filter({ app: chosen, workflow: null }),
          ),
          select("Workflow", [["", "All workflows"], ...workflows], workflow, (chosen) =>
            view.filter({ workflow: chosen }),
          ),
          select("Outcome", outcomes, outcome, (chosen) => view.filter({ outcome: chosen })),
        ],
      }),
      h(
        "section.card",
        deliveries.items.length
          ? [table(columns, deliveries.items), moreButton(view, deliveries)]
          : nothing,
      ),
    );
  });
}
