// The push protocol, whatever serves it: from a signed request to a task, and back.
import { createHmac, timingSafeEqual } from "node:crypto";
import { Attempt } from "../calls/attempt.js";
import type * as api from "../client/api.js";
import { isObject, parseJson, stringifyJson } from "../json.js";
import { isFailed, log, type Outcome } from "../outcomes.js";
import type { StepFunction } from "../task.js";
import { setting } from "../variables.js";

const LONGEST_PUSH_SECONDS = 300;
const TOLERANCE_SECONDS = 300;
// A decoder would skip whatever is not base64, and make a weak key of the rest.
const SECRET = /^(?:whsec_)?((?:[A-Za-z0-9+/]{4}){6,}(?:[A-Za-z0-9+/]{2,3}={0,2})?)$/;

export interface Push {
  method: string | undefined;
  header(name: string): string | null | undefined;
  body(): AsyncIterable<Uint8Array> | Iterable<Uint8Array>;
}

export interface Reply {
  status: number;
  headers: Record<string, string>;
  body: string;
}

export class Refusal extends Error {
  constructor(
    readonly status: number,
    message: string,
  ) {
    super(message);
  }
}

export class Pushes {
  readonly #secret: string | undefined;

  constructor(
    private readonly functionFor: (task: api.Task) => StepFunction,
    private readonly client: () => api.Client | undefined,
    secret: string | undefined,
    private readonly maxBodyBytes: number,
  ) {
    this.#secret = secret;
  }

  async answer(push: Push): Promise<Reply> {
    let task: api.Task;
    try {
      task = taskOf(await this.#verified(push));
    } catch (error) {
      const { status, message } =
        error instanceof Refusal ? error : new Refusal(400, "the body did not arrive whole");
      if (status === 500) log(message);
      return reply(status, { error: { message } }, status === 405 ? { Allow: "POST" } : {});
    }
    // Both times are Foliot's, so a clock that is wrong here cuts no step short.
    const allowed = Date.parse(task.deadline) / 1000 - Number(push.header("webhook-timestamp"));
    const seconds = Math.min(Math.max(allowed, 1), LONGEST_PUSH_SECONDS + 1);
    const attempt = new Attempt(task, seconds, this.client);
    const timer = setTimeout(() => attempt.abandon(), seconds * 1000);
    const outcome = await attempt.run(this.functionFor(task));
    clearTimeout(timer);
    return replyTo(outcome);
  }

  /** What can be refused with the body unread is. */
  async #verified({ method, header, body }: Push): Promise<Buffer> {
    if (method !== "POST") throw new Refusal(405, "tasks are pushed with POST");
    const [id, time, signatures] = ["id", "timestamp", "signature"].map((part) =>
      header(`webhook-${part}`),
    );
    if (!id || !time || !signatures) throw new Refusal(401, "the request is not signed");
    this.#checkSize(Number(header("content-length")));
    const hmac = createHmac("sha256", this.#key()).update(`${id}.${time}.`);
    const isRecent = Math.abs(Date.now() / 1000 - Number(time)) <= TOLERANCE_SECONDS;
    if (!isRecent) throw badSignature("its timestamp is over five minutes from now");

    const pieces = [];
    let size = 0;
    for await (const piece of body()) {
      size += piece.length;
      this.#checkSize(size);
      hmac.update(piece);
      pieces.push(piece);
    }
    const expected = Buffer.from(`v1,${hmac.digest("base64")}`);
    const fits = (given: Buffer) =>
      given.length === expected.length && timingSafeEqual(given, expected);
    if (!signatures.split(" ").some((each) => fits(Buffer.from(each)))) {
      throw badSignature("no signature matches");
    }
    return Buffer.concat(pieces);
  }

  #checkSize(size: number): void {
    if (size > this.maxBodyBytes) {
      throw new Refusal(413, `the task is over the handler's maxBodyBytes (${this.maxBodyBytes})`);
    }
  }

  #key(): Buffer {
    const secret = setting(this.#secret, "FOLIOT_SIGNING_SECRET");
    const key = SECRET.exec(secret)?.[1];
    if (key) return Buffer.from(key, "base64");
    const problem = secret ? "is not whsec_ and base64" : "is not set";
    throw new Refusal(500, `the handler's signing secret (FOLIOT_SIGNING_SECRET) ${problem}`);
  }
}

function badSignature(why: string): Refusal {
  return new Refusal(
    401,
    `the handler refused the push's signature (${why}). Check that its signing secret is this ` +
      "app's, and that both clocks are right.",
  );
}

function taskOf(body: Buffer): api.Task {
  try {
    const task = parseJson(body.toString()) as api.Task;
    if (task.taskId && isObject(task.params) && Date.parse(task.deadline)) return task;
  } catch {
    // It is refused below, like JSON of another shape.
  }
  throw new Refusal(400, "the body is signed, but is not a task");
}

function replyTo(outcome: Outcome): Reply {
  if (outcome === "deferred") return reply(202, {});
  if (!isFailed(outcome)) return reply(200, outcome);
  const { retryAfterSeconds: delay, ...error } = outcome.error;
  const headers = delay ? { "Retry-After": String(Math.ceil(delay)) } : {};
  // Not 502 to 504, which proxies take for a dead upstream, and may send to another.
  return reply(error.retryable ? 500 : 422, { ...outcome, error }, headers);
}

function reply(status: number, json: object, headers: Reply["headers"] = {}): Reply {
  const body = stringifyJson(json);
  const length = String(Buffer.byteLength(body));
  return {
    status,
    body,
    headers: { "Content-Type": "application/json", "Content-Length": length, ...headers },
  };
}
