// One delivery, and what became of it.

import { deliveryPath, get, nullIfMissing, workflowPath } from "../../lib/api.js";
import { appName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { appLink, deliveryLink, jobLink, pageLink, workflowLink } from "../../lib/links.js";
import { count, number, shortId } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { jsonBlock, textBlock, titled } from "../../ui/code.js";
import { card, code, facts, heading, link, table, time, warning } from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { replayButton, replayList, runOf } from "./replay.js";

export function followUpOf({ appId, followUp }) {
  if (!followUp) return null;
  const { runs, skipped, bulkJobId } = followUp;
  return [
    `Applied to ${count(runs, "run")}`,
    skipped > 0 && `; ${number(skipped)} could not take it`,
    bulkJobId && ["; the rest are in ", link(jobLink({ appId, id: bulkJobId }), "a bulk job")],
  ];
}

export function deliveryDetails(delivery) {
  const { appId, workflow, version, eventId } = delivery;
  const headers = Object.entries(delivery.headers ?? {}).map(
    ([name, value]) => `${name}: ${value}`,
  );
  return h(
    "div.stack",
    facts([
      ["Received", link(deliveryLink(appId, delivery.id), time(delivery.at))],
      ["Workflow", link(workflowLink(appId, workflow, { version }), workflow)],
      ["Address", delivery.path && code(delivery.path)],
      ["Event id", eventId && link(pageLink("deliveries", { app: appId, eventId }), code(eventId))],
      ["Run", runOf(appId, delivery)],
      ["Follow-up", followUpOf(delivery)],
      [
        "Replay of",
        delivery.replayOf && [
          link(deliveryLink(appId, delivery.replayOf), shortId(delivery.replayOf)),
          " by ",
          actor(appId, delivery.actor),
        ],
      ],
    ]),
    delivery.reason && titled("Reason", h("p", delivery.reason)),
    delivery.replays.length > 0 && titled("Replays", replayList(delivery)),
    delivery.claims && titled("Claims", jsonBlock(delivery.claims)),
    delivery.body !== null && [
      titled(
        delivery.bodyEncoding === "base64" ? "Body, in base64" : "Body",
        textBlock(delivery.body),
      ),
      titled("Headers", textBlock(headers.join("\n"))),
    ],
  );
}

function unverified({ appId, outcome }, secrets = []) {
  const where = ({ name, source }) => [
    "Check that the sender uses the secret ",
    code(name),
    source === "environment"
      ? ", which is set in the server's environment and read when it starts. "
      : [", which is set in ", link(appLink(appId), "the app's trigger secrets"), ". "],
  ];
  return warning(
    "It was not verified, so its body was not kept, and it cannot be replayed. ",
    outcome === "forbidden" && secrets.map(where),
    "Once the cause is mended, send it again from the sender.",
  );
}

const resultColumns = (appId) => [
  ["Outcome", (each) => badge(each.outcome), "w-status"],
  ["Workflow", (each) => link(deliveryLink(appId, each.id), each.workflow)],
  ["Reason", (each) => h("div.two-lines", each.reason), "wide-only"],
  ["Run", (each) => runOf(appId, each), "w-short"],
];

export function showDelivery(view, appId, id) {
  view.keepFresh(async () => {
    const delivery = await get(deliveryPath(appId, id));
    const isUnverified = delivery.body === null;
    const workflow =
      isUnverified && (await get(workflowPath(appId, delivery.workflow)).catch(nullIfMissing));
    const trail = [
      ["Deliveries", pageLink("deliveries")],
      [appName(appId), pageLink("deliveries", { app: appId })],
    ];
    view.draw(
      "Delivery",
      heading(`Delivery to ${delivery.workflow}`, {
        trail,
        beside: badge(delivery.outcome),
        actions: replayButton(delivery),
      }),
      isUnverified && unverified(delivery, workflow?.secrets),
      delivery.results.length > 1 &&
        card("At each workflow of this address", table(resultColumns(appId), delivery.results)),
      h("section.card.padded", deliveryDetails(delivery)),
    );
  });
}
