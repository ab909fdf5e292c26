// The home page's lists, made from the health of each app.

import { appName, mayOperate } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink, runLink, workflowLink } from "../../lib/links.js";
import { clipped, count, number, sum } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { button, card, link, note, row, table, time, twoLines } from "../../ui/parts.js";
import { askForBulkJob } from "../jobs/dialog.js";
import { signalButtons } from "../run/signals.js";
import { RUN_COLUMNS } from "../runs/columns.js";
import { setPaused } from "../workflows/pauses.js";

const MOST_CAUSES = 20;

/** One list of every app's health, each entry with its `appId`. */
export const gathered = (healths, of) =>
  healths.flatMap((health) => of(health).map((each) => ({ ...each, appId: health.appId })));

const place = (each) => `${each.workflow} · ${appName(each.appId)}`;
const tally = (cause) =>
  ["failed", "retrying"].map(
    (name) => cause[name] > 0 && h("div", `${number(cause[name])} ${name}`),
  );

/** A row for each cause. If some are not listed, one more stands for the whole group. */
function causesOf(group) {
  const whole = { ...group, message: "Every cause at this step, listed here or not" };
  return [
    ...group.messages.map((cause) => ({ ...group, ...cause })),
    ...(group.moreMessages ? [whole] : []),
  ];
}

// The count, its link and its button have the server's one filter.
const FAILURE_COLUMNS = [
  [
    "Runs",
    (cause) => link(pageLink("runs", { app: cause.appId, ...cause.filter }), tally(cause)),
    "w-short",
  ],
  [
    "Step",
    (cause) => twoLines(h("b", cause.step ?? "The run itself"), place(cause)),
    "w-name wide-only",
  ],
  [
    "Cause",
    (cause) => [
      h(
        "a.plain.two-lines",
        { href: runLink(cause.appId, cause.runId) },
        clipped(cause.message, 400),
      ),
      h(
        "div.muted.small",
        h(
          "span.narrow-only",
          [cause.step, place(cause), ""].filter((part) => part !== null).join(" · "),
        ),
        h("code", cause.class),
      ),
    ],
  ],
  [
    "",
    ({ appId, filter, step }) =>
      mayOperate(appId) && button("Redrive", () => askForBulkJob([{ appId, filter }], step)),
    "figure w-short",
  ],
];

const PAUSE_COLUMNS = [
  [
    "Step",
    ({ step, ...pause }) =>
      twoLines(link(workflowLink(pause.appId, pause.workflow, { step }), step), place(pause)),
    "w-name",
  ],
  [
    "Paused",
    (pause) =>
      twoLines(pause.reason || "No reason given", [
        actor(pause.appId, pause.actor),
        ", ",
        time(pause.at),
      ]),
    "wide-only",
  ],
  ["Held", (pause) => count(pause.backlog, "task"), "figure w-short"],
  [
    "",
    (pause) =>
      mayOperate(pause.appId) &&
      button("Resume", () => setPaused(pause.appId, pause.workflow, pause.step, false)),
    "figure w-short",
  ],
];

const SCHEDULE_COLUMNS = [
  [
    "Schedule",
    (each) => twoLines(link(workflowLink(each.appId, each.workflow), each.id), place(each)),
    "w-name",
  ],
  [
    "Why",
    (each) => [
      h("div.two-lines", each.message),
      each.lastRunId && link(runLink(each.appId, each.lastRunId), "Its last run"),
    ],
  ],
  ["Skipped", (each) => count(each.ticks, "tick"), "figure w-short"],
];

function approval(run) {
  const [name, step] = Object.entries(run.steps).find(([, each]) => each.waiting?.signals) ?? [];
  if (!step) return "One of its items or calls. Open the run to answer it.";
  const { signals, until } = step.waiting;
  return h(
    "div.row.spread",
    h(
      "div.grow",
      twoLines(h("b", name), [
        `For ${signals.join(" or ")}`,
        until && [", times out ", time(until)],
      ]),
    ),
    mayOperate(run.appId) && row(signalButtons(run, name, step)),
  );
}

export function lists(view, { healths, stuck, waiting }) {
  const causes = gathered(healths, (health) => health.failures.flatMap(causesOf)).sort(
    (a, b) => b.count - a.count,
  );
  const pauses = gathered(healths, (health) => health.pauses);
  const skipping = gathered(healths, (health) => health.skippingSchedules);
  const { status, run, now, started } = RUN_COLUMNS;
  const seeAll = (filter, total) =>
    link(
      pageLink("runs", { app: view.query.app, ...filter }),
      total ? `See all ${number(total)}` : "See all",
    );
  const more = (flag, text) => healths.some(flag) && h("footer", note(text));
  const waits = sum(healths, (health) => health.signalWaits.runs);
  return [
    stuck.length > 0 &&
      card(
        "Stuck runs",
        table([status, run, now, started], stuck),
        seeAll(
          { stuck: true },
          sum(healths, (health) => health.stuck),
        ),
      ),
    causes.length > 0 &&
      card(
        "Failures",
        [
          table(FAILURE_COLUMNS, causes.slice(0, MOST_CAUSES)),
          more(
            (health) => health.moreFailures || causes.length > MOST_CAUSES,
            "These are the most common causes; there are more.",
          ),
        ],
        seeAll({ status: "failed" }),
      ),
    waiting.length > 0 &&
      card(
        "Approvals and other signals",
        [
          table([run, ["Waiting at", approval]], waiting),
          more(() => waits > waiting.length, "These are nearest to their timeout."),
        ],
        seeAll({ waitingFor: "signal" }, waits),
      ),
    pauses.length > 0 && card("Paused steps", table(PAUSE_COLUMNS, pauses)),
    skipping.length > 0 &&
      card("Schedules that skip ticks", [
        table(SCHEDULE_COLUMNS, skipping),
        more((health) => health.moreSkippingSchedules, "There are more, under their workflows."),
      ]),
  ];
}
