// Replaying a delivery, and what came of earlier replays.

import { ApiError, deliveryPath, get, post } from "../../lib/api.js";
import { mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { deliveryLink, go, runLink } from "../../lib/links.js";
import { shortId } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import { button, link, note, time, warning } from "../../ui/parts.js";

export const runOf = (appId, { runId }) => runId && link(runLink(appId, runId), shortId(runId));

export function replayList({ appId, replays }) {
  const line = (replay) =>
    h(
      "li",
      link(deliveryLink(appId, replay.id), "Replayed ", time(replay.at)),
      `, and ${replay.outcome}`,
      replay.runId && [": run ", runOf(appId, replay)],
    );
  return h("ul.plan", replays.map(line));
}

const REPLAYED_MEANWHILE = "Nothing was done: someone has just replayed this event.";

/** The entry that the sender's request made, its replays, and theirs in turn. */
async function entriesOfEvent(delivery) {
  const read = (id) => get(deliveryPath(delivery.appId, id));
  let first = delivery;
  while (first.replayOf) {
    const source = await read(first.replayOf).catch((error) => {
      if (error.status !== 404) throw error; // Older entries are pruned first.
    });
    if (!source) break;
    first = source;
  }
  const entries = [first];
  for (const { replays } of entries) {
    entries.push(...(await Promise.all(replays.map(({ id }) => read(id)))));
  }
  return entries;
}

export function replayButton(shown) {
  const { appId, id } = shown;
  async function preview() {
    const delivery = await get(deliveryPath(appId, id));
    const entries = await entriesOfEvent(delivery);
    const hasActed = entries.some(({ outcome }) =>
      ["accepted", "applied", "duplicate"].includes(outcome),
    );
    const again =
      "This event has already taken effect. Unless the trigger's duplicate check stops it, a replay does so a second time.";
    return {
      verb: hasActed ? "Replay again" : "Replay delivery",
      isDangerous: hasActed,
      seen: entries.length,
      content: [
        hasActed ? warning(again) : note("This event has had no effect so far."),
        replayList(delivery),
      ],
    };
  }
  const replay = () =>
    ask({
      title: "Replay delivery",
      intro: `It goes through the filter, duplicate check and schema that ${shown.workflow} has today. Its proof is not checked again.`,
      preview,
      async submit(_, { previewed: { seen } }) {
        if ((await preview()).seen > seen) throw new ApiError(409, REPLAYED_MEANWHILE);
        const entry = await post(`${deliveryPath(appId, id)}/replay`);
        go(deliveryLink(appId, entry.id));
        return `The replay was ${entry.outcome}.`;
      },
    });
  return shown.replayable && mayOperate(appId) && button("Replay", replay);
}
