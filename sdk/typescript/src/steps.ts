// An app's step functions, and the ways to serve them.
import type * as api from "./client/api.js";
import { Client } from "./client/api.js";
import { messageOf, Retry } from "./errors.js";
import type { JsonObject } from "./json.js";
import { log } from "./outcomes.js";
import { Pushes } from "./serving/pushes.js";
import { type FetchHandler, fetchHandler, type NodeHandler, nodeHandler } from "./serving/web.js";
import { Worker } from "./serving/worker.js";
import type { StepFunction } from "./task.js";
import { setting } from "./variables.js";

export interface StepsOptions {
  /** By default, FOLIOT_SIGNING_SECRET is read when a push arrives. */
  signingSecret?: string | undefined;
  /**
   * Records calls. By default it is one from the environment, if FOLIOT_TOKEN is set. With none,
   * each call ends the send, and the function is replayed.
   */
  client?: Client | undefined;
  /** 128 MiB by default, which has room for the largest task. */
  maxBodyBytes?: number | undefined;
}

export class Steps {
  /** By workflow and name. Those that serve every workflow are under undefined. */
  readonly #functions = new Map<string | undefined, Map<string, StepFunction>>();
  readonly #pushes: Pushes;
  #client: Client | undefined;

  constructor({ signingSecret, client, maxBodyBytes = 128 * 1024 * 1024 }: StepsOptions = {}) {
    this.#client = client;
    const clientForCalls = () => this.#clientForCalls();
    this.#pushes = new Pushes(this.#functionFor, clientForCalls, signingSecret, maxBodyBytes);
  }

  /** Make a function the step of this name, in one workflow or in all. */
  step<Params = JsonObject, Inputs = JsonObject, Item = unknown>(
    name: string,
    step: StepFunction<Params, Inputs, Item>,
    { workflow }: { workflow?: string } = {},
  ): this {
    if (typeof name !== "string" || typeof step !== "function") {
      throw new TypeError('a step is a name and a function: steps.step("ship", (task) => ...)');
    }
    const named = this.#functions.get(workflow) ?? new Map<string, StepFunction>();
    if (named.has(name)) {
      throw new Error(
        `there is already a function for step '${name}'. Rename one, or give each its workflow.`,
      );
    }
    this.#functions.set(workflow, named.set(name, step as StepFunction));
    return this;
  }

  /** Takes pushes as a function from a `Request` to a `Response`. */
  fetch(): FetchHandler {
    return fetchHandler(this.#pushes);
  }

  /** Takes pushes at any path: `createServer(steps.node())`. */
  node(): NodeHandler {
    return nodeHandler(this.#pushes);
  }

  /** `app.post("/tasks", steps.express())`, before any parser of JSON bodies. */
  express(): NodeHandler {
    return nodeHandler(this.#pushes);
  }

  /** Claims the tasks of those of these steps that have `dispatch: pull`. */
  worker({ client, concurrency = 1 }: { client?: Client; concurrency?: number } = {}): Worker {
    const claims = [...this.#functions].map(([workflow, named]) => ({
      workflow,
      steps: [...named.keys()],
    }));
    return new Worker(
      claims,
      this.#functionFor,
      client ?? this.#client ?? new Client(),
      concurrency,
    );
  }

  readonly #functionFor = ({ workflow, step }: api.Task): StepFunction => {
    const [own, shared] = [this.#functions.get(workflow), this.#functions.get(undefined)];
    const unknown = () => {
      const known = [...new Set([...(own?.keys() ?? []), ...(shared?.keys() ?? [])])].sort();
      // Retried, because a release of the handler that has it may be on its way.
      throw new Retry(
        `the handler has no function for step '${step}' of workflow '${workflow}'. ` +
          `It has: ${known.join(", ") || "none"}.`,
      );
    };
    return own?.get(step) ?? shared?.get(step) ?? unknown;
  };

  #clientForCalls(): Client | undefined {
    try {
      if (setting(undefined, "FOLIOT_TOKEN")) this.#client ??= new Client();
    } catch (error) {
      log(`calls are recorded without a client: ${messageOf(error)}`);
    }
    return this.#client;
  }
}
