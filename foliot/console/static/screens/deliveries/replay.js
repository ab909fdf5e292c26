// Replaying a delivery, and what came of earlier replays.

import { deliveryPath, get, post } from "../../lib/api.js";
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
const AGAIN =
  "This event has already taken effect. Unless the trigger's duplicate check stops it, a replay does so a second time.";

export function replayButton(shown) {
  const { appId, id } = shown;
  const replay = () =>
    ask({
      title: "Replay delivery",
      intro: `It goes through the filter, duplicate check and schema that ${shown.workflow} has today. Its proof is not checked again.`,
      async preview() {
        const delivery = await get(deliveryPath(appId, id));
        const { eventTookEffect, replays } = delivery;
        return {
          eventTookEffect,
          latestReplay: replays[0]?.id,
          verb: eventTookEffect ? "Replay again" : "Replay delivery",
          isDangerous: eventTookEffect,
          content: [
            eventTookEffect ? warning(AGAIN) : note("This event has had no effect so far."),
            replayList(delivery),
          ],
        };
      },
      whatChanged: (now, seen) =>
        (now.eventTookEffect !== seen.eventTookEffect || now.latestReplay !== seen.latestReplay) &&
        REPLAYED_MEANWHILE,
      async submit() {
        const entry = await post(`${deliveryPath(appId, id)}/replay`);
        go(deliveryLink(appId, entry.id));
        return `The replay was ${entry.outcome}.`;
      },
    });
  return shown.replayable && mayOperate(appId) && button("Replay", replay);
}
