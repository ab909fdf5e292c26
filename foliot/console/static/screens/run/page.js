// One run.

import { appPath, get, nullIfMissing, path, runPath } from "../../lib/api.js";
import { kindLabel, outline, workflowOf } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { Pages } from "../../lib/pages.js";
import { runsWith } from "../../lib/runs.js";
import { count, label, number, runTime } from "../../lib/words.js";
import { jsonBlock } from "../../ui/code.js";
import { graph, revealChosenStep } from "../../ui/graph.js";
import { empty, segments, tabs } from "../../ui/parts.js";
import { statusIcon, stepStatus, toneOf } from "../../ui/status.js";
import { deliveryDetails } from "../deliveries/page.js";
import { callsTimeline, loadCalls } from "./calls.js";
import { runHeader } from "./header.js";
import { historyTable } from "./history.js";
import { AskedOutputs } from "./outputs.js";
import { stepPanel } from "./step.js";
import { isOwnFault, itemsDone, keyStep } from "./summary.js";
import { TIMELINE_EVENTS, timeline } from "./timeline.js";

const ROWS_AT_A_TIME = 100;
const SOURCE_BYTES_PER_MS = 50;
const TABS = ["Timeline", "Parameters", "State", "Output", "History", "Delivery"];
const FAILURE_EVENTS = "attempt_failed,step_failed,call_attempt_failed,call_failed,run_failed";

export function showRun(view, appId, id) {
  const page = new RunPage(view, { appId, id });
  view.keepFresh(
    () => page.load(),
    () => (page.run?.status === "running" ? 1500 : 4000),
  );
}

function caption(step, written) {
  const status = label(stepStatus(step));
  const { items } = step;
  if (step.undone) return step.status === "failed" ? "Failed, then undone" : "Undone";
  if (step.skipped) return `${status} · ${step.skipped.cause.replace("_", " ")}`;
  if (items?.failed) return `${number(items.failed)} of ${number(items.total)} failed`;
  if (items) return `${number(itemsDone(items))} of ${number(items.total)} done`;
  if (isOwnFault(step)) return `${status} · internal error`;
  if (step.calls) return `${status} · ${count(step.calls.total, "call")}`;
  if (step.error && step.attempts) return `${status} · ${count(step.attempts, "attempt")}`;
  if (step.status === "completed" && step.startedAt)
    return `${status} · ${runTime(step.startedAt, step.endedAt)}`;
  if (step.status === "pending" && written.undoes) return kindLabel(written);
  return step.status === "waiting" && step.waiting
    ? `${status} · ${step.waiting.reason}`
    : `${status} · ${kindLabel(written).toLowerCase()}`;
}

class RunPage {
  shown = ROWS_AT_A_TIME;
  ticked = new Set();
  #lists = new Map();
  #workflowReadAt = 0;

  constructor(view, address) {
    this.view = view;
    this.path = runPath(address);
    this.outputs = new AskedOutputs(this.path);
  }

  get chosen() {
    const name = this.view.query.step;
    return this.steps.has(name) ? name : keyStep(this.run);
  }

  get tabs() {
    return TABS.filter((tab) => tab !== "Output" || this.workflow.definition.output);
  }

  get tab() {
    return this.tabs.includes(this.view.query.tab) ? this.view.query.tab : TABS[0];
  }

  /** A step that failed for some of its items opens on those. */
  get itemStatus() {
    const step = this.run.steps[this.chosen];
    const isFailed = step.status === "failed" && step.items?.failed > 0;
    const status = this.view.query.items ?? (isFailed ? "failed" : "all");
    return status === "all" ? "" : status;
  }

  /** The events that the open tab shows, if it shows any. */
  get history() {
    const narrowings = {
      people: { hasActor: true },
      failures: { type: FAILURE_EVENTS },
      step: { step: this.chosen },
    };
    const query = {
      Timeline: { type: TIMELINE_EVENTS },
      History: narrowings[this.view.query.events] ?? {},
    }[this.tab];
    return query && this.#list("history", "/history", { ...query, limit: 500 });
  }

  get items() {
    const query = { status: this.itemStatus, limit: 25 };
    const address = path`/steps/${this.chosen}/items`;
    return this.run.steps[this.chosen].items && this.#list("items", address, query);
  }

  /** The list for this purpose, which starts anew when it is to show something else. */
  #list(purpose, address, query) {
    const what = JSON.stringify([address, query]);
    if (this.#lists.get(purpose)?.what !== what) {
      this.#lists.set(purpose, { what, pages: new Pages(this.path + address, query) });
    }
    return this.#lists.get(purpose).pages;
  }

  async load() {
    const run = await get(this.path);
    const isNewVersion = run.version !== this.workflow?.version;
    // Its file is fixed, but which steps are paused is not. A large one is read less often.
    const age = Date.now() - this.#workflowReadAt;
    if (
      isNewVersion ||
      this.view.wasAsked ||
      age * SOURCE_BYTES_PER_MS > this.workflow.source.length
    ) {
      [this.workflow, this.#workflowReadAt] = [await workflowOf(run), Date.now()];
    }
    if (isNewVersion) this.steps = outline(this.workflow);
    this.run = run;
    // These are read second, so that they are never behind the run.
    await Promise.all([
      this.history?.catchUp(),
      this.loadParts(),
      this.loadRelatives(),
      this.outputs.load(run),
      this.tab === "Delivery" && this.loadDelivery(),
    ]);
    this.draw();
    if (isNewVersion) revealChosenStep();
  }

  async loadParts() {
    const { run, chosen: step, items, view } = this;
    await items?.reload();
    const item = items?.items.find((each) => String(each.index) === view.query.index);
    const [work, task] = [item ?? run.steps[step], { step, index: item?.index }];
    const isWanted = this.tab === "Timeline" && work.calls && (item || !items);
    this.calls = isWanted ? await loadCalls(run, task, work, Number(view.query.call)) : null;
  }

  async loadRelatives() {
    const failed = Object.values(this.run.steps).filter((step) => step.status === "failed");
    const ids = [this.run.parent?.runId, ...failed.map((step) => step.childRunId)];
    this.relatives = await runsWith(ids.filter(Boolean));
  }

  async loadDelivery() {
    const address = `${appPath(this.run.appId)}/deliveries`;
    const { items } = await get(address, { runId: this.run.id, outcome: "accepted", limit: 1 });
    if (items[0] && items[0].id === this.delivery?.id) return;
    this.delivery = items[0]
      ? await get(address + path`/${items[0].id}`).catch(nullIfMissing)
      : null;
  }

  change(query) {
    this.view.remember(query);
    this.draw();
    this.view.refresh();
  }

  choose = (step) => {
    this.calls = null;
    this.ticked.clear();
    this.outputs = new AskedOutputs(this.path); // Each may be many megabytes.
    this.change({ step, items: null, index: null, call: null });
    revealChosenStep();
  };

  tick = (index) => {
    if (!this.ticked.delete(index)) this.ticked.add(index);
    // The choice must not move to another step, should one come to say more about the run.
    this.view.remember({ step: this.chosen });
    this.draw();
  };

  filterItems = (items) => this.change({ items: items || "all" });
  showCalls = (index) => this.change({ tab: null, index: String(index), call: null });
  moveCalls = (call) => this.change({ call });

  askForOutput = (name) => {
    this.outputs.ask(name);
    this.change({});
  };

  showMore = () => {
    this.shown += ROWS_AT_A_TIME;
    if (this.history.items.length < 3 * this.shown) this.history.askForMore();
    this.change({});
  };

  tabBody() {
    const { run, history, delivery, tab } = this;
    const loading = h("div.padded.muted", "Loading…");
    if (tab === "Timeline")
      return history.isRead ? [callsTimeline(this), timeline(history, this)] : loading;
    if (tab === "History") {
      const choices = [
        ["", "Everything"],
        ["people", "Who did what"],
        ["failures", "Failures"],
        ["step", "This step"],
      ];
      const choose = (events) => this.change({ events });
      return [
        h("div.row.bar", segments("Events", choices, this.view.query.events ?? "", choose)),
        history.isRead ? historyTable(history, this) : loading,
      ];
    }
    if (tab === "Output" && run.status !== "completed")
      return empty(
        "No output",
        `It is ${this.workflow.definition.output}, once the run completes.`,
      );
    if (tab !== "Delivery")
      return h(
        "div.padded",
        jsonBlock({ State: run.state, Parameters: run.params, Output: run.output }[tab]),
      );
    if (delivery !== null) return delivery ? h("div.padded", deliveryDetails(delivery)) : loading;
    return empty(
      "No delivery is on record",
      "History says who started the run. Deliveries are kept for a limited time.",
    );
  }

  draw() {
    const { run, steps } = this;
    const describe = (name) => {
      const step = run.steps[name];
      const status = step.undone && step.status !== "failed" ? "undone" : stepStatus(step);
      return {
        tone: toneOf(status),
        symbol: statusIcon(status),
        caption: caption(step, steps.get(name)),
      };
    };
    this.view.draw(
      run.key ?? run.workflow,
      runHeader(this),
      graph(steps, describe, this.chosen, this.choose),
      h(
        "div.split",
        h(
          "section.card",
          { "aria-label": "Details" },
          tabs(this.tabs, this.tab, (tab) => this.change({ tab })),
          h("div", { key: this.tab }, this.tabBody()),
        ),
        stepPanel(this, this.chosen),
      ),
    );
  }
}
