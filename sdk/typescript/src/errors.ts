import { inspect } from "node:util";

/** Fail the step or the call for good: trying again would not help. */
export class Fail extends Error {
  override name = "Fail";
}

/** Fail this attempt. The next waits at least `afterSeconds`, up to the `max_delay_ms`. */
export class Retry extends Error {
  override name = "Retry";
  readonly afterSeconds: number;

  constructor(message = "", { afterSeconds = 0 }: { afterSeconds?: number } = {}) {
    super(message);
    if (!Number.isFinite(afterSeconds) || afterSeconds < 0) {
      throw new RangeError(`afterSeconds must be a number of seconds, not ${afterSeconds}`);
    }
    this.afterSeconds = afterSeconds;
  }
}

/** Leave the attempt open, for the client's `completeTask` or `failTask` before its deadline. */
export class Defer extends Error {
  override name = "Defer";
}

/** A call has failed for good. Unless this is caught, so does the step. */
export class CallFailed extends Error {
  override name = "CallFailed";

  constructor(
    readonly call: { name: string; n: number },
    readonly errorClass: string,
    /** The call's own message. */
    readonly reason: string,
  ) {
    super(`call '${call.name}' #${call.n} failed: ${reason}`);
  }
}

/** Thrown as it is for a setting that cannot work. */
export class FoliotError extends Error {
  override name = "FoliotError";
}

/** No reply came. Unless the connection itself failed, the request may have taken effect. */
export class Unreachable extends FoliotError {
  override name = "Unreachable";
}

/** The server refused. `code` is stable, and `fields` has the problems of each member. */
export class ApiError extends FoliotError {
  override name = "ApiError";

  constructor(
    readonly status: number,
    readonly code: string,
    message: string,
    readonly fields: Record<string, string[]> = {},
  ) {
    super(message);
  }
}

export const UNEXPECTED_REPLY = "unexpected_reply";

/** Whether it says nothing against the request. A proxy may answer 404 for an absent server. */
export function isPassing(error: unknown): boolean {
  if (!(error instanceof ApiError)) return error instanceof Unreachable;
  return (
    error.code === UNEXPECTED_REPLY || error.status >= 500 || [408, 429].includes(error.status)
  );
}

export function isRefusal(error: unknown, ...statuses: number[]): boolean {
  return error instanceof ApiError && !isPassing(error) && statuses.includes(error.status);
}

const LONGEST_MESSAGE_BYTES = 1500; // The run keeps 2 KiB, and where it was thrown comes last.

/** Anything can be thrown. This is short, and has no half of a surrogate pair. */
export function messageOf(error: unknown): string {
  const text = error instanceof Error ? String(error.message) : inspected(error);
  const bytes = Buffer.from(text).subarray(0, LONGEST_MESSAGE_BYTES);
  return new TextDecoder().decode(bytes, { stream: true });
}

function inspected(value: unknown): string {
  return typeof value === "string" ? value : inspect(value, { breakLength: Infinity });
}
