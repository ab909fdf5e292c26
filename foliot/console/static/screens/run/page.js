// One run.

import { appPath, get, nullIfMissing, path, runPath } from "../../lib/api.js";
import { kindLabel, outline, workflowOf } from "../../lib/definitions.js";
import { h } from "../../lib/dom.js";
import { Pages } from "../../lib/pages.js";
import { count, label, number, runTime } from "../../lib/words.js";
import { jsonBlock } from "../../ui/code.js";
import { graph, layOut, revealChosenStep } from "../../ui/graph.js";
import { empty, tabs } from "../../ui/parts.js";
import { statusIcon, stepStatus, toneOf } from "../../ui/status.js";
import { deliveryDetails } from "../deliveries.js";
import { runHeader } from "./header.js";
import { historyTable } from "./history.js";
import { AskedOutputs } from "./outputs.js";
import { stepPanel } from "./step.js";
import { isOwnFault, itemsDone, keyStep } from "./summary.js";
import { timeline } from "./timeline.js";

const ROWS_AT_A_TIME = 100;
const TABS = ["Timeline", "Parameters", "State", "History", "Delivery"];

export function showRun(view, appId, id) {
  const page = new RunPage(view, { appId, id });
  view.keepFresh(
    () => page.load(),
    () => (page.run?.status === "running" ? 1500 : 10_000),
  );
}

function caption(step, written) {
  const status = label(stepStatus(step));
  if (step.skipped) return `${status} · ${step.skipped.cause.replace("_", " ")}`;
  if (step.items) return `${status} · ${number(itemsDone(step.items))}/${number(step.items.total)}`;
  if (isOwnFault(step)) return `${status} · internal error`;
  if (step.error && step.attempts) return `${status} · ${count(step.attempts, "attempt")}`;
  if (step.status === "completed" && step.startedAt)
    return `${status} · ${runTime(step.startedAt, step.endedAt)}`;
  return step.status === "waiting" && step.waiting
    ? `${status} · ${step.waiting.reason}`
    : `${status} · ${kindLabel(written).toLowerCase()}`;
}

class RunPage {
  shown = ROWS_AT_A_TIME;

  constructor(view, address) {
    this.view = view;
    this.path = runPath(address);
    this.history = new Pages(`${this.path}/history`, { limit: 500 });
    this.outputs = new AskedOutputs(this.path);
  }

  get chosen() {
    const name = this.view.query.step;
    return this.steps.has(name) ? name : keyStep(this.run);
  }

  get tab() {
    return TABS.includes(this.view.query.tab) ? this.view.query.tab : TABS[0];
  }

  async load() {
    const run = await get(this.path);
    // Read second, so that it is never behind the run.
    await this.history.catchUp();
    const isNewVersion = run.version !== this.workflow?.version;
    // Its file is large and fixed, but which steps are paused is not.
    if (isNewVersion || this.view.wasAsked) this.workflow = await workflowOf(run);
    if (isNewVersion) {
      this.steps = outline(this.workflow);
      this.layout = layOut(this.steps);
    }
    this.run = run;
    await Promise.all([
      this.loadItems(),
      this.outputs.load(run),
      this.tab === "Delivery" && this.loadDelivery(),
    ]);
    this.draw();
    if (isNewVersion) revealChosenStep();
  }

  async loadItems() {
    if (!this.run.steps[this.chosen].items) return;
    const address = this.path + path`/steps/${this.chosen}/items`;
    if (address !== this.itemsPath) this.items = null;
    this.itemsPath = address;
    this.items ??= new Pages(address, { status: this.view.query.items, limit: 25 });
    await this.items.reload();
  }

  async loadDelivery() {
    if (this.delivery !== undefined) return;
    const address = `${appPath(this.run.appId)}/deliveries`;
    const { items } = await get(address, { runId: this.run.id, outcome: "accepted", limit: 1 });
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
    this.items = null;
    this.outputs = new AskedOutputs(this.path); // Each may be many megabytes.
    this.change({ step, items: null });
    revealChosenStep();
  };

  filterItems = (items) => {
    this.items = null;
    this.change({ items });
  };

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
    const { run, history, delivery } = this;
    if (this.tab === "Timeline") return timeline(history, this);
    if (this.tab === "History") return historyTable(run, history, this);
    if (this.tab !== "Delivery")
      return h("div.padded", jsonBlock(this.tab === "State" ? run.state : run.params));
    if (delivery !== null)
      return h("div.padded", delivery ? deliveryDetails(run.appId, delivery) : "Loading…");
    const starter = history.items[0]?.actor;
    return empty(
      "No delivery is on record",
      `${starter ? `It was started by ${starter}. ` : ""}Deliveries are kept for a limited time.`,
    );
  }

  draw() {
    const { run, steps } = this;
    const describe = (name) => {
      const status = stepStatus(run.steps[name]);
      return {
        tone: toneOf(status),
        symbol: statusIcon(status),
        caption: caption(run.steps[name], steps.get(name)),
      };
    };
    this.view.draw(
      run.key ?? run.workflow,
      runHeader(this),
      h("div.card", graph(this.layout, describe, this.chosen, this.choose)),
      h(
        "div.split",
        h(
          "section.card",
          { "aria-label": "Details" },
          tabs(TABS, this.tab, (tab) => this.change({ tab })),
          h("div", { key: this.tab }, this.tabBody()),
        ),
        stepPanel(this, this.chosen),
      ),
    );
  }
}
