// What a workflow's file says about its steps.

import { get, workflowPath } from "./api.js";

const listOf = (value) => [value ?? []].flat();

export const workflowOf = (run) =>
  get(workflowPath(run.appId, run.workflow), { version: run.version });

/** A Map from each step's name to its outline. */
export function outline(workflow) {
  const steps = Object.entries(workflow.definition.steps).map(([name, written]) => {
    const keys = written ?? {};
    const step = {
      name,
      keys,
      kind: workflow.stepKinds[name],
      dependsOn: listOf(keys.depends_on),
      undoes: keys.undoes,
      rejections: listOf(keys.wait?.fail_on),
      signals: [...new Set([keys.wait?.signal, keys.wait?.fail_on, keys.signals].flatMap(listOf))],
      dependents: [],
    };
    return [name, step];
  });
  const byName = new Map(steps);
  for (const step of byName.values()) {
    for (const name of step.dependsOn) byName.get(name).dependents.push(step.name);
    if (step.undoes) byName.get(step.undoes).undoneBy = step.name;
  }
  return byName;
}

export function downstream(steps, names) {
  const found = new Set(names.flatMap((name) => steps.get(name).dependents));
  for (const name of found) {
    for (const next of steps.get(name).dependents) found.add(next);
  }
  return [...found];
}

export function kindLabel({ kind, keys }) {
  if (keys.undoes) return `Undoes ${keys.undoes}`;
  const task = keys.dispatch === "pull" ? "Pulled task" : "Task";
  const one = {
    sleep: "Sleep",
    wait: "Wait for signal",
    signal: "Send signal",
    workflow: "Child run",
  };
  return (kind === "task" ? task : (one[kind] ?? kind)) + (keys.for_each ? ", for each" : "");
}
