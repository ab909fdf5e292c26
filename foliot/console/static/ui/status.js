// Each status has a word and a shape as well as a colour.

import { h } from "../lib/dom.js";
import { label } from "../lib/words.js";
import { icon } from "./icons.js";

const LOOKS = {
  completed: ["good", "tick"],
  succeeded: ["good", "tick"],
  accepted: ["good", "tick"],
  applied: ["good", "tick"],
  running: ["busy", "play"],
  waiting: ["calm", "clock"],
  retrying: ["warn", "retry"],
  stuck: ["warn", "warning"],
  paused: ["warn", "pause"],
  failed: ["bad", "cross"],
  step_failed: ["bad", "warning"],
  items_failed: ["bad", "warning"],
  undoing: ["warn", "undo"],
  undone: ["plain", "undo"],
  skipping: ["warn", "skip"],
  abandoned: ["plain", "barred"],
  handed_back: ["calm", "pause"],
  refused: ["bad", "barred"],
  rejected: ["bad", "cross"],
  forbidden: ["bad", "barred"],
  cancelled: ["plain", "barred"],
  purged: ["plain", "barred"],
  skipped: ["plain", "skip"],
  ignored: ["plain", "skip"],
  deduplicated: ["plain", "copy"],
};

const lookOf = (status) => LOOKS[status] ?? ["plain", "ring"];

export const toneOf = (status) => `tone-${lookOf(status)[0]}`;
export const statusIcon = (status) => icon(lookOf(status)[1]);

export function badge(status) {
  return h("span.badge", { class: toneOf(status) }, statusIcon(status), label(status));
}

export function stepStatus(step) {
  if (step.status !== "waiting" && step.status !== "running") return step.status;
  if (step.waiting?.reason === "paused") return "paused";
  return step.error || step.waiting?.reason === "retry" ? "retrying" : step.status;
}

export function runStatus(run) {
  if (run.status !== "running") return run.status;
  if (run.undoing) return "undoing";
  const steps = Object.values(run.steps);
  const statuses = new Set(steps.map(stepStatus));
  if (statuses.has("failed")) return "step_failed";
  if (steps.some((step) => step.items?.failed && !step.endedAt)) return "items_failed";
  if (run.stuck) return "stuck";
  return (
    ["retrying", "paused", "running", "waiting"].find((each) => statuses.has(each)) ?? "running"
  );
}
