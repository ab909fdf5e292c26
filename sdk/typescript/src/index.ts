export type { Call, CallAttempt, Child, Received, RetryPolicy } from "./calls/call.js";
export type * as api from "./client/api.js";
export { Client } from "./client/api.js";
export type { ClientOptions, Listing, RequestOptions } from "./client/transport.js";
export { ApiError, CallFailed, Defer, Fail, FoliotError, Retry, Unreachable } from "./errors.js";
export { type AsJson, parseJson, stringifyJson } from "./json.js";
export type { Worker } from "./serving/worker.js";
export { Steps, type StepsOptions } from "./steps.js";
export type { StepFunction, Task } from "./task.js";
