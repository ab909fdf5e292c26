// Requests to the API: settings, errors, paging, and retries where a repeat does no harm.
import { setTimeout as pause } from "node:timers/promises";
import { ApiError, FoliotError, messageOf, UNEXPECTED_REPLY, Unreachable } from "../errors.js";
import { isObject, type JsonObject, parseJson, stringifyJson } from "../json.js";
import { setting } from "../variables.js";

export interface ClientOptions {
  /** By default FOLIOT_URL, or else http://127.0.0.1:8080. */
  url?: string | undefined;
  /** By default FOLIOT_TOKEN. */
  token?: string | undefined;
  /** For requests that give no `appId`. By default FOLIOT_APP. */
  app?: string | undefined;
  /** 30 by default. A request's `waitSeconds` is added. */
  timeoutSeconds?: number | undefined;
  /** Of a GET, or of a request with an `idempotencyKey`. 2 by default. */
  retries?: number | undefined;
}

export interface RequestOptions {
  signal?: AbortSignal | undefined;
  timeoutSeconds?: number | undefined;
}

/** Await it for one page, or use `for await` for the items of every page. */
export type Listing<P extends Page> = Promise<P> & AsyncIterable<P["items"][number]>;

interface Page {
  items: unknown[];
  nextCursor: string | null;
}

interface Route {
  method: string;
  path: string;
  /** How each parameter spells a list. */
  query?: Record<string, "joined" | "repeated">;
  body?: "members" | "file";
  isText?: boolean;
}

const RETRIED_STATUSES = [429, 502, 503, 504];
const LONGEST_PAUSE_SECONDS = 5;

export class Transport {
  readonly url: string;
  readonly app: string | undefined;
  readonly timeoutSeconds: number;
  readonly #retries: number;
  readonly #token: string;

  constructor({ url, token, app, timeoutSeconds = 30, retries = 2 }: ClientOptions = {}) {
    this.url = (setting(url, "FOLIOT_URL") || "http://127.0.0.1:8080").replace(/\/+$/, "");
    this.app = setting(app, "FOLIOT_APP") || undefined;
    this.timeoutSeconds = timeoutSeconds;
    this.#retries = retries;
    this.#token = setting(token, "FOLIOT_TOKEN", true); // An operator's may really have quotes.
    // Neither is quoted: the one may hold a password, and the other is one.
    if (!/^https?:\/\/[^/?#@\s]+(\/[^?#\s]*)?$/i.test(this.url) || !URL.canParse(this.url)) {
      throw new FoliotError(
        "The server's address (FOLIOT_URL) must look like https://foliot.example.com, " +
          "with no credentials or query.",
      );
    }
    if (!/^[!-~]*$/.test(this.#token)) {
      throw new FoliotError("The token (FOLIOT_TOKEN) must be ASCII, on one line, with no spaces.");
    }
  }

  protected async send<T>(route: Route, input: object, options: RequestOptions = {}): Promise<T> {
    const given: JsonObject = { ...input };
    const waited = Number(given.waitSeconds ?? 0);
    const seconds = options.timeoutSeconds ?? this.timeoutSeconds + waited;
    const mayRepeat = route.method === "GET" || (given.idempotencyKey && !given.dryRun);
    const target = this.url + this.#takePath(route, given) + takeQuery(route, given);
    const headers = new Headers(this.#token ? { Authorization: `Bearer ${this.#token}` } : {});
    const body = bodyOf(route, given, headers);

    for (let tries = 0; ; tries++) {
      const mayRetry = mayRepeat && tries < this.#retries;
      const timeout = AbortSignal.timeout(Math.ceil(seconds * 1000));
      const signal = options.signal ? AbortSignal.any([options.signal, timeout]) : timeout;
      let delay = 0.1 * 2 ** tries * (1 + Math.random());
      try {
        const request = { method: route.method, headers, body, signal };
        const reply = await fetch(target, { ...request, redirect: "manual" });
        const text = await reply.text();
        if (!mayRetry || !RETRIED_STATUSES.includes(reply.status)) {
          return (reply.ok && route.isText ? text : this.#read(reply, text)) as T;
        }
        delay = Number(reply.headers.get("Retry-After")) || delay;
      } catch (error) {
        if (error instanceof ApiError) throw error;
        options.signal?.throwIfAborted();
        // Never again after a timeout, which is the caller's whole patience.
        if (!mayRetry || timeout.aborted) {
          const cause = messageOf((error as Error).cause ?? error) || "cannot connect";
          const why = timeout.aborted ? "it took too long" : cause;
          throw new Unreachable(`No reply from ${this.url}: ${why}.`);
        }
      }
      await pause(Math.min(delay, LONGEST_PAUSE_SECONDS) * 1000, null, { signal: options.signal });
    }
  }

  protected list<P extends Page>(
    route: Route,
    input: object,
    options?: RequestOptions,
  ): Listing<P> {
    const first = this.send<P>(route, input, options);
    const after = (cursor: string) => this.send<P>(route, { ...input, cursor }, options);
    return Object.assign(first, {
      async *[Symbol.asyncIterator]() {
        for (let page = await first; ; page = await after(page.nextCursor)) {
          yield* page.items;
          if (!page.nextCursor) return;
        }
      },
    });
  }

  #takePath(route: Route, given: JsonObject): string {
    return route.path.replace(/{(\w+)}/g, (_, name: string) => {
      const value = String(given[name] ?? (name === "appId" ? this.app : "") ?? "");
      delete given[name];
      if (name === "appId" && !value) {
        throw new FoliotError("This needs an app. Give the client `app`, or set FOLIOT_APP.");
      }
      // Each of these would lead to another route.
      if (/^\.{0,2}$/.test(value)) throw new FoliotError(`${name} cannot be '${value}'.`);
      return encodeURIComponent(value);
    });
  }

  #read({ ok, status }: Response, text: string): unknown {
    if (status === 204) return undefined;
    let value: unknown;
    try {
      value = parseJson(text);
    } catch {
      // It is refused below, with whatever else is not an object.
    }
    if (ok && isObject(value)) return value;
    if (isObject(value) && typeof value.error === "string") {
      const fields = value.fields as Record<string, string[]> | undefined;
      throw new ApiError(status, value.error, String(value.message), fields);
    }
    const isRedirect = status >= 300 && status < 400;
    const what = isRedirect ? "a redirect, which is not followed" : "not from Foliot";
    const message = `The reply from ${this.url} is ${what}. Check the address, and any proxy.`;
    throw new ApiError(status, UNEXPECTED_REPLY, message);
  }
}

function takeQuery(route: Route, given: JsonObject): string {
  const query = new URLSearchParams();
  for (const [name, style] of Object.entries(route.query ?? {})) {
    const values = [given[name] ?? []].flat().map(textOf);
    delete given[name];
    const isJoined = style === "joined" && values.length > 0;
    for (const value of isJoined ? [values.join()] : values) query.append(name, value);
  }
  return query.size ? `?${query}` : "";
}

const textOf = (value: unknown) => (value instanceof Date ? value.toISOString() : String(value));

function bodyOf(route: Route, given: JsonObject, headers: Headers): string | null {
  if (!route.body) {
    // The server cannot refuse what it is not sent, and a misspelt filter would match everything.
    const [stray] = Object.keys(given);
    if (stray) throw new FoliotError(`${route.method} ${route.path} takes no '${stray}'.`);
    return null;
  }
  const value = route.body === "file" ? given.file : given;
  headers.set("Content-Type", typeof value === "string" ? "application/yaml" : "application/json");
  return typeof value === "string" ? value : stringifyJson(value);
}
