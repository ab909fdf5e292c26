// A step's output and inputs. A run's reply leaves its largest outputs out, to be loaded on request.

import { get, path } from "../../lib/api.js";
import { jsonBlock, titled } from "../../ui/code.js";
import { button, note, row } from "../../ui/parts.js";

/** The left-out outputs that the person has asked for. */
export class AskedOutputs {
  #asked = new Map();

  constructor(runPath) {
    this.runPath = runPath;
  }

  ask(name) {
    this.#asked.set(name, null);
  }

  isAsked(name) {
    return this.#asked.has(name);
  }

  /** Undefined while it is left out and not loaded. */
  of(run, name) {
    const [step, loaded] = [run.steps[name], this.#asked.get(name)];
    if (!step.outputOmitted) return step.output;
    // A step that has run again has another output.
    return loaded?.endedAt === step.endedAt ? loaded.output : undefined;
  }

  async load(run) {
    for (const name of this.#asked.keys()) {
      if (this.of(run, name) !== undefined) continue;
      const { output } = await get(this.runPath + path`/steps/${name}/output`);
      // Null means that it was rewound just now, which the next look at the run shows.
      if (output !== null) this.#asked.set(name, { output, endedAt: run.steps[name].endedAt });
    }
  }
}

function leftOut(page, name) {
  return [
    note(`The output of ${name} was left out, because this run's outputs are large.`),
    page.outputs.isAsked(name)
      ? note("Loading…")
      : row(button(`Load the output of ${name}`, () => page.askForOutput(name))),
  ];
}

export function outputOf(page, name) {
  const output = page.outputs.of(page.run, name);
  if (output === null) return null;
  return titled("Output", output === undefined ? leftOut(page, name) : jsonBlock(output));
}

export function inputsFrom(page, names) {
  if (names.length === 0) return null;
  const inputs = names.map((name) => [name, page.outputs.of(page.run, name)]);
  const known = inputs.filter(([, output]) => output !== undefined);
  return titled(
    "Inputs",
    inputs.map(([name, output]) => output === undefined && leftOut(page, name)),
    known.length > 0 && jsonBlock(Object.fromEntries(known)),
  );
}
