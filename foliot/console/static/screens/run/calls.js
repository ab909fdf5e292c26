// The calls of a function on a time axis, a window of them at a time.

import { get, path, runPath } from "../../lib/api.js";
import { mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { callName, clipped, duration, label, number } from "../../lib/words.js";
import { failure, jsonBlock, titled } from "../../ui/code.js";
import { inform } from "../../ui/dialog.js";
import { button, facts, muted, note, row, table, time } from "../../ui/parts.js";
import { spanLength, spanName, trackColumn } from "../../ui/tracks.js";
import { rewind, skip } from "./actions.js";
import { childLink } from "./items.js";
import { signalButtons } from "./signals.js";
import { activity } from "./summary.js";

const WINDOW = 15;

/** `task` is `{step, index}`. With no `from`, the latest: that is where a function stands. */
export async function loadCalls(run, task, work, from) {
  const { total } = work.calls;
  const after = Math.max(0, Math.min(total - WINDOW, from ? from - 1 : total));
  const address = runPath(run) + path`/steps/${task.step}/calls`;
  const { items } = await get(address, { index: task.index, after, limit: WINDOW });
  return { task, work, total, items };
}

function statusOf(call) {
  if (call.skipped) return "skipped";
  return call.status === "due" || call.waiting?.reason === "retry" ? "retrying" : call.status;
}

function details(run, call) {
  inform(
    `Call ${callName(call)}`,
    facts([
      ["Status", label(statusOf(call))],
      ["Kind", label(call.kind)],
      ["Attempts", call.attempts || null],
      ["Started", call.startedAt && time(call.startedAt)],
      ["Child", childLink(run, call)],
      ["Id", h("code", call.id)],
    ]),
    call.waiting &&
      note(`It ${activity({ ...call, waiting: { ...call.waiting, call: null } }, false)}.`),
    call.skipped && note(`Skipped: ${call.skipped.reason}`),
    call.error && failure(call.error, { isOpen: true }),
    call.status === "completed" && titled("Output", jsonBlock(call.output)),
  );
}

function repairs(run, { task, work }, call) {
  const target = { ...task, call: { name: call.name, n: call.n } };
  const isSettled = [call.status, work.status].includes("completed") || work.status === "skipped";
  const act = (verb, dialog) =>
    h(
      "button.link",
      {
        type: "button",
        "aria-label": `${verb} ${callName(call)}`,
        onclick: () => dialog(run, target),
      },
      verb,
    );
  return row(
    run.actions.includes("skip") && !isSettled && act("Skip", skip),
    run.actions.includes("rewind") && act("Rewind", rewind),
  );
}

export function callsTimeline({ run, calls, moveCalls }) {
  if (!calls?.items.length) return null;
  const { task, total, items } = calls;
  const spans = items.map((call) => ({
    call,
    status: statusOf(call),
    isWork: call.kind === "run",
    start: Date.parse(call.startedAt ?? call.endedAt) || Date.now(),
    end: Date.parse(call.endedAt) || undefined,
  }));
  const mayAct = mayOperate(run.appId);
  const name = (span) =>
    spanName(
      span,
      callName(span.call),
      () => details(run, span.call),
      span.call.kind !== "run" && span.call.kind,
      span.call.error && h("div.line.small.why", clipped(span.call.error.message, 200)),
      // The summary has the buttons of one wait, and a function may have several open.
      mayAct &&
        span.call.waiting?.id !== calls.work.waiting?.id &&
        row(signalButtons(run, task.step, span.call)),
    );
  const title = `Calls of ${task.step}${task.index === undefined ? "" : `[${task.index}]`}`;
  const columns = [
    [title, name, "w-wide"],
    trackColumn(spans),
    ["Took", (span) => duration(spanLength(span)), "figure w-short wide-only"],
    mayAct && ["", (span) => repairs(run, calls, span.call), "figure w-repairs"],
  ];
  const [first, last] = [items[0].number, items.at(-1).number];
  const move = (text, from) => button(text, () => moveCalls(from), "link");
  const onchange = (event) => moveCalls(event.target.value);
  return h(
    "section.timeline.calls",
    { "aria-label": "Calls" },
    table(columns.filter(Boolean), spans),
    total > items.length &&
      h(
        "footer",
        first > 1 && move("Earlier", Math.max(1, first - WINDOW)),
        h("input", {
          type: "number",
          min: 1,
          max: total,
          value: first,
          "aria-label": "From call",
          onchange,
        }),
        muted(`to ${number(last)} of ${number(total)}`),
        last < total && [move("Later", last + 1), move("Latest", null)],
      ),
  );
}
