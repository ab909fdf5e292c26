// The items of a for_each step.

import { mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { runLink } from "../../lib/links.js";
import { clipped, count, label, number, shortId } from "../../lib/words.js";
import { failure, jsonBlock, titled } from "../../ui/code.js";
import { button, link, moreButton, note, progress, row, select } from "../../ui/parts.js";
import { badge, stepStatus } from "../../ui/status.js";
import { rewind, skip } from "./actions.js";
import { signalButtons } from "./signals.js";
import { activity, itemsDone } from "./summary.js";

const STATUSES = ["failed", "running", "waiting", "pending", "completed", "skipped", "cancelled"];

// These are for a step as well as an item.
export const isOpen = (work) => ["pending", "waiting", "running"].includes(work.status);
export const maySkip = (run, work) =>
  run.actions.includes("skip") &&
  ["failed", "cancelled", "waiting", "running"].includes(work.status);
export const mayRewind = (run, work) => run.actions.includes("rewind") && work.status !== "pending";
export const childLink = (run, work) =>
  work.childRunId && link(runLink(run.appId, work.childRunId), `Run ${shortId(work.childRunId)}`);

function itemRow(page, step, item) {
  const { run, ticked } = page;
  const { index } = item;
  const mayAct = mayOperate(run.appId);
  const tick = h("input", {
    type: "checkbox",
    "aria-label": `Select item ${index}`,
    checked: ticked.has(index),
    onchange: () => page.tick(index),
  });
  return h(
    "details.item",
    { key: index },
    h(
      "summary",
      mayAct && maySkip(run, item) && tick,
      h("code.muted", index),
      badge(item.undone ? "undone" : stepStatus(item)),
      h("code.line", clipped(JSON.stringify(item.item), 80)),
    ),
    h(
      "div.stack",
      isOpen(item) && note(`It ${activity(item, false)}.`),
      item.error && failure(item.error),
      childLink(run, item),
      titled("Item", jsonBlock(item.item)),
      item.output !== null && titled("Output", jsonBlock(item.output)),
      row(
        item.calls &&
          button(`Show ${count(item.calls.total, "call")}`, () => page.showCalls(index)),
        mayAct && [
          signalButtons(run, step, item),
          mayRewind(run, item) && button("Rewind item", () => rewind(run, { step, index })),
          maySkip(run, item) && button("Skip item", () => skip(run, { step, index })),
        ],
      ),
    ),
  );
}

export function itemList(page, step, counts) {
  const { run, view, items, ticked } = page;
  const choices = [["", "All items"], ...STATUSES.map((status) => [status, label(status)])];
  const chosen = (items?.items ?? []).filter(
    (item) => ticked.has(item.index) && maySkip(run, item),
  );
  const skipChosen = () => skip(run, { step, index: chosen.map((item) => item.index) });
  return titled(
    `Items${counts.failed ? `, ${number(counts.failed)} failed` : ""}`,
    h(
      "div.row.spread",
      progress(itemsDone(counts), counts.total),
      select("Item status", choices, page.itemStatus, page.filterItems),
    ),
    h(
      "div.items",
      items?.items.map((item) => itemRow(page, step, item)),
      items && moreButton(view, items),
    ),
    row(chosen.length > 0 && button(`Skip ${chosen.length} selected`, skipChosen)),
  );
}
