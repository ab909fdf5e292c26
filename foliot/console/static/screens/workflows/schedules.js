// A workflow's schedules: its file's, and those that the app has made.

import { appPath, path, request } from "../../lib/api.js";
import { mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { runLink } from "../../lib/links.js";
import { count, squeezed } from "../../lib/words.js";
import { ask } from "../../ui/dialog.js";
import { button, card, code, link, moreButton, muted, table, time } from "../../ui/parts.js";
import { badge } from "../../ui/status.js";

function toggle(appId, { id, paused }) {
  const verb = paused ? "Resume" : "Pause";
  ask({
    title: `${verb} ${id}`,
    verb: `${verb} schedule`,
    intro: paused
      ? "It starts runs again from its next tick. Ticks that passed meanwhile are not made up."
      : "It starts no run until it is resumed. Those that it has started go on.",
    isRepeatable: true,
    async submit() {
      await request("PUT", appPath(appId) + path`/schedules/${id}`, { paused: !paused });
      return `The schedule is ${paused ? "resumed" : "paused"}.`;
    },
  });
}

function skips({ skippedTicks, skipping }) {
  if (skippedTicks === 0) return null;
  return [
    h("div", skipping && [badge("skipping"), " "], `${count(skippedTicks, "tick")} skipped`),
    skipping && h("div.muted.small", skipping.message),
  ];
}

export function schedulesCard(view, appId, schedules) {
  const columns = [
    [
      "Schedule",
      (each) => [
        h("div", squeezed(each.id, 72)),
        h("div.muted.small", code(each.cron), ` ${each.timezone}`),
        skips(each),
      ],
    ],
    [
      "Next run",
      (each) => (each.paused ? badge("paused") : each.nextRunAt && time(each.nextRunAt)),
      "w-short",
    ],
    [
      "Last run",
      (each) => (each.lastRunId ? link(runLink(appId, each.lastRunId), "Open") : muted("None yet")),
      "w-short wide-only",
    ],
    [
      "",
      (each) =>
        mayOperate(appId) && button(each.paused ? "Resume" : "Pause", () => toggle(appId, each)),
      "figure w-short",
    ],
  ];
  return (
    schedules.items.length > 0 &&
    card("Schedules", [table(columns, schedules.items), moreButton(view, schedules)])
  );
}
