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

export function replayButton(shown) {
  const { appId, id } = shown;
  async function preview() {
    const delivery = await get(deliveryPath(appId, id));
    const hasActed = [delivery, ...delivery.replays].some(({ outcome }) =>
      ["accepted", "applied"].includes(outcome),
    );
    const again =
      "This event has already taken effect. Unless the trigger's duplicate check stops it, a replay does so a second time.";
    return {
      verb: hasActed ? "Replay again" : "Replay delivery",
      isDangerous: hasActed,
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
      async submit() {
        const entry = await post(`${deliveryPath(appId, id)}/replay`);
        go(deliveryLink(appId, entry.id));
        return `The replay was ${entry.outcome}.`;
      },
    });
  return shown.replayable && mayOperate(appId) && button("Replay", replay);
}
