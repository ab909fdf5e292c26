// The public API, and nothing else.

import { parse } from "./json.js";
import { within } from "./pacing.js";
import { memberTitle } from "./words.js";

/** What every address of the server begins with: its SCRIPT_NAME, or nothing. */
export const PREFIX = document.documentElement.dataset.prefix;

const PATIENCE_MS = 30_000;
const UNREACHABLE =
  "Cannot reach the Foliot server. Check that it is running and that you are online.";

export class ApiError extends Error {
  constructor(status, message, { error, fields } = {}) {
    super(message);
    Object.assign(this, { status, code: error, fields });
  }

  /** The request may have been carried out all the same. */
  get isUnanswered() {
    return this.status === 0 || (this.status >= 500 && this.status !== 503);
  }

  /** Asking again later may work. */
  get isPassing() {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }
}

/** An error's message, with each of the API's member names as a form would show it. */
export function explain(error, titleOf = memberTitle) {
  if (!error.fields) return error.message;
  const said = Object.entries(error.fields).map(([member, [problem]]) => {
    const [first, ...inner] = member.replace(/^(args|filter)\./, "").split(".");
    return `${[titleOf(first), ...inner].join(".")}: ${problem.replace(/\.$/, "")}.`;
  });
  return said.join(" ");
}

let credential;

/**
 * `token()` is asked before every request; without it, the session cookie speaks for the caller.
 * `refused()` is told of a 401.
 */
export function useCredential(given) {
  credential = given;
}

/** A tag for template strings, which escapes what is put into a path. */
export function path(parts, ...values) {
  return String.raw({ raw: parts }, ...values.map(encodeURIComponent));
}

export function withQuery(address, query = {}) {
  const given = Object.entries(query)
    .flatMap(([name, values]) => [values].flat().map((value) => [name, value]))
    .filter(([, value]) => value != null && value !== "");
  return given.length ? `${address}?${new URLSearchParams(given)}` : address;
}

export const request = async (...given) => (await call(...given)).reply;

/** Gives the status too, which tells a new thing from one that was there. */
export async function call(method, address, body) {
  const asking = credential;
  const { status, text } = await exchange(method, address, body, asking);
  let reply;
  try {
    reply = text ? parse(text) : null;
  } catch {
    throw new ApiError(0, `${UNREACHABLE} Something in front of it answered ${status}.`);
  }
  if (status < 400) return { status, reply };
  if (status === 401 && asking === credential) asking.refused?.();
  throw new ApiError(status, reply?.message ?? `The server answered ${status}.`, reply ?? {});
}

async function exchange(method, address, body, asking) {
  try {
    const token = asking.token && (await within(PATIENCE_MS, asking.token()));
    const response = await fetch(PREFIX + address, {
      method,
      headers: {
        ...(asking.token && { Authorization: `Bearer ${token}` }),
        "Content-Type": "application/json",
      },
      body: body && JSON.stringify(body),
      signal: AbortSignal.timeout(PATIENCE_MS),
    });
    return { status: response.status, text: await response.text() };
  } catch {
    throw new ApiError(0, UNREACHABLE);
  }
}

export const get = (address, query) => request("GET", withQuery(address, query));
export const post = (address, body) => request("POST", address, body);

export async function getAll(address, query) {
  const items = [];
  let cursor;
  do {
    const page = await get(address, { ...query, limit: 500, cursor });
    items.push(...page.items);
    cursor = page.nextCursor;
  } while (cursor);
  return items;
}

/** For `catch`, where a 404 is an answer. */
export function nullIfMissing(error) {
  if (error.status === 404) return null;
  throw error;
}

export const appPath = (appId) => path`/apps/${appId}`;
export const runPath = (run) => path`/apps/${run.appId}/runs/${run.id}`;
export const workflowPath = (appId, id) => path`/apps/${appId}/workflows/${id}`;
export const deliveryPath = (appId, id) => path`/apps/${appId}/deliveries/${id}`;
export const jobPath = (job) => path`/apps/${job.appId}/bulk-jobs/${job.id}`;

/** A list of one app, or of every app in reach. */
export const listPath = (appId, name) => `${appId ? appPath(appId) : ""}/${name}`;
export const jobsPath = (appId) => `${appId ? appPath(appId) : "/runs"}/bulk-jobs`;
