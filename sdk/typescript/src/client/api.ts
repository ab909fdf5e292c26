// Generated from the OpenAPI document by `make typescript-api`. Do not edit.
import { type Listing, type RequestOptions, Transport } from "./transport.js";

export type Accepted = {
  status: "accepted";
};

export type ApiKey = {
  apiKey: string;
};

export type App = {
  id: string;
  name: string;
  workspaceId: string;
  handlerBaseUrl: string | null;
  description: string | null;
};

export type AppDetails = {
  id: string;
  name: string;
  workspaceId: string;
  handlerBaseUrl: string | null;
  description: string | null;
  rolloverEndsAt: string | null;
  apiKeyBy: string | null;
};

export type AppHealth = {
  handlerProblem: string | null;
  signalWaits: SignalWaits;
  running: number;
  stuck: number;
  backlog: Backlog;
  oldestDueTask: DueTask | null;
  lastPush: LastPush | null;
  pauses: Array<PausedStep>;
  morePauses: boolean;
  failures: Array<GroupedFailure>;
  moreFailures: boolean;
  skippingSchedules: Array<SkippingSchedule>;
  moreSkippingSchedules: boolean;
};

export type AppPage = {
  items: Array<App>;
  nextCursor: string | null;
};

export type AppSettings = {
  handlerBaseUrl?: string | null | undefined;
  description?: string | null | undefined;
};

export type Attempt = {
  attemptToken: string;
};

export type AuditEntry = {
  action: string;
  subject: string | null;
  actor: string;
  actorName: string;
  actorKind: "user" | "app" | "operator";
  reason: string | null;
  at: string;
  key: Key | null;
};

export type AuditEntryPage = {
  items: Array<AuditEntry>;
  nextCursor: string | null;
};

export type Backlog = {
  total: number;
  queued: number;
  worker: number;
  paused: number;
};

export type BrieflyPlanned = {
  step: string;
  action: "run" | "may_run";
  items: number | null;
};

export type BulkFilter = {
  status?: string | Array<"running" | "completed" | "failed" | "cancelled"> | undefined;
  workflow?: string | undefined;
  step?: string | undefined;
  key?: string | undefined;
  label?: Array<string> | undefined;
  idempotencyKey?: string | undefined;
  errorClass?: string | undefined;
  errorContains?: string | undefined;
  failure?: string | undefined;
  stuck?: boolean | undefined;
  waitingFor?: string | undefined;
  createdAfter?: string | undefined;
  createdBefore?: string | undefined;
  endedAfter?: string | undefined;
  endedBefore?: string | undefined;
};

export type BulkJob = {
  id: string;
  appId: string;
  action: "cancel" | "redrive" | "rewind" | "skip" | "edit_state" | "signal" | "purge";
  status: "running" | "completed" | "failed" | "cancelled";
  total: number;
  done: number;
  succeeded: number;
  failed: number;
  reason: string | null;
  actor: string;
  dryRun: boolean;
  fromJob: string | null;
  batch: string | null;
  perSecond: number | null;
  cancelled: Cancelled | null;
  createdAt: string;
  endedAt: string | null;
  args: Record<string, unknown>;
  filter: Record<string, unknown> | null;
};

export type BulkJobCancellation = {
  reason?: string | null | undefined;
};

export type BulkJobSummary = {
  id: string;
  appId: string;
  action: "cancel" | "redrive" | "rewind" | "skip" | "edit_state" | "signal" | "purge";
  status: "running" | "completed" | "failed" | "cancelled";
  total: number;
  done: number;
  succeeded: number;
  failed: number;
  reason: string | null;
  actor: string;
  dryRun: boolean;
  fromJob: string | null;
  batch: string | null;
  perSecond: number | null;
  cancelled: Cancelled | null;
  createdAt: string;
  endedAt: string | null;
};

export type BulkJobSummaryPage = {
  items: Array<BulkJobSummary>;
  nextCursor: string | null;
};

export type BulkResult = {
  runId: string;
  key: string | null;
  status: "succeeded" | "failed" | "not_reached";
  willRun: Array<string>;
  plan: Array<BrieflyPlanned>;
  warnings: Array<RepairWarning>;
  error: string | null;
  message: string | null;
  at: string | null;
};

export type BulkResultPage = {
  items: Array<BulkResult>;
  nextCursor: string | null;
};

export type Call = {
  id: string;
  name: string;
  n: number;
  kind: "run" | "sleep" | "wait" | "workflow" | "links";
  status: "waiting" | "due" | "completed" | "failed" | "abandoned";
  output: unknown;
  error: Failure | null;
  attempts: number;
  number: number;
  waiting: Waiting | null;
  childRunId: string | null;
  skipped: Skipped | null;
  startedAt: string | null;
  endedAt: string | null;
};

export type CallCounts = {
  total: number;
  open: number;
};

export type CallName = {
  name: string;
  n: number;
};

export type CallPage = {
  items: Array<Call>;
  nextCursor: string | null;
};

export type CallsRecorded = {
  calls: Array<RecordedCall>;
  proceed: boolean;
};

export type Cancel = {
  reason?: string | null | undefined;
  dryRun?: boolean | undefined;
  undo?: boolean | undefined;
};

export type Cancelled = {
  actor: string;
  reason: string | null;
};

export type Claim = {
  workflow?: string | null | undefined;
  steps?: Array<string> | null | undefined;
  max?: number | undefined;
  waitSeconds?: number | undefined;
};

export type Completion = {
  attemptToken: string;
  output?: unknown;
  state?: Record<string, unknown> | null | undefined;
  calls?: Array<{
    name: string;
    n: number;
    output?: unknown;
    error?: {
      message?: string | undefined;
      retryable?: boolean | undefined;
      retryAfterSeconds?: number | null | undefined;
    } | null | undefined;
    retry?: {
      maxAttempts?: number | null | undefined;
      backoff?: "exponential" | "fixed" | null | undefined;
      baseDelayMs?: number | null | undefined;
      maxDelayMs?: number | null | undefined;
    } | null | undefined;
    sleep?: {
      seconds?: number | null | undefined;
      until?: string | null | undefined;
    } | null | undefined;
    wait?: {
      signals: Array<string>;
      timeoutSeconds?: number | null | undefined;
    } | null | undefined;
    workflow?: {
      id: string;
      params?: Record<string, unknown> | null | undefined;
    } | null | undefined;
    links?: {
      signals: Array<string>;
    } | null | undefined;
  }> | null | undefined;
  resume?: boolean | undefined;
};

export type CompletionResult = {
  taskId: string;
  status: "ok" | "refused";
  error?: string | undefined;
  message?: string | undefined;
};

export type CompletionResults = {
  items: Array<CompletionResult>;
};

export type Completions = {
  items: Array<TaskCompletion>;
};

export type CountedFailure = {
  count: number;
  failed: number;
  retrying: number;
  message: string;
  runId: string;
  filter: FailureFilter;
};

export type CreatedApp = {
  id: string;
  name: string;
  workspaceId: string;
  handlerBaseUrl: string | null;
  description: string | null;
  apiKey: string;
};

export type CreatedKey = {
  id: string;
  name: string;
  scope: "read" | "start" | "work" | "deploy";
  createdBy: string;
  createdAt: string;
  expiresAt: string | null;
  lastUsedAt: string | null;
  apiKey: string;
};

export type Delivery = {
  id: string;
  appId: string;
  workflow: string;
  outcome: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden";
  reason: string | null;
  runId: string | null;
  at: string;
  replayable: boolean;
  path: string | null;
  version: number | null;
  replayOf: string | null;
  actor: string | null;
  eventId: string | null;
  followUp: FollowUp | null;
  replays: Array<Replay>;
  eventTookEffect: boolean;
  results: Array<WorkflowResult>;
  headers: Record<string, string> | null;
  claims: Record<string, unknown> | null;
  body: string | null;
  bodyEncoding: string | null;
};

export type DeliverySummary = {
  id: string;
  appId: string;
  workflow: string;
  outcome: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden";
  reason: string | null;
  runId: string | null;
  at: string;
  replayable: boolean;
  path: string | null;
  version: number | null;
  replayOf: string | null;
  actor: string | null;
  eventId: string | null;
  followUp: FollowUp | null;
  replays: Array<Replay>;
};

export type DeliverySummaryPage = {
  items: Array<DeliverySummary>;
  nextCursor: string | null;
};

export type Deployed = {
  items: Array<DeployedWorkflow>;
};

export type DeployedWorkflow = {
  id: string;
  version: number;
  triggerPath: string | null;
  warnings: Array<string>;
  change: "created" | "updated" | "unchanged" | "deleted";
};

export type Deployment = {
  files: Array<string>;
  prune?: boolean | undefined;
  dryRun?: boolean | undefined;
};

export type DueTask = {
  runId: string;
  workflow: string;
  step: string;
  reason: "queued" | "worker" | "paused";
  dueAt: string;
};

export type EditState = {
  reason?: string | null | undefined;
  dryRun?: boolean | undefined;
  patch: Record<string, unknown>;
  stateVersion?: number | null | undefined;
};

export type Event = {
  number: number;
  at: string;
  type: string;
  step: string | null;
  actor: string | null;
  [member: string]: unknown;
};

export type EventPage = {
  items: Array<Event>;
  nextCursor: string | null;
};

export type Extended = {
  status: "ok";
  expiresAt: string;
};

export type Failure = {
  class: string;
  message: string;
  step?: string | null | undefined;
  status?: number | undefined;
  body?: string | undefined;
  call?: CallName | undefined;
};

export type FailureFilter = {
  workflow: string;
  failure: string;
};

export type FollowUp = {
  runs: number;
  skipped: number;
  bulkJobId: string | null;
};

export type GroupedFailure = {
  count: number;
  failed: number;
  retrying: number;
  message: string;
  runId: string;
  filter: FailureFilter;
  workflow: string;
  step: string | null;
  class: string;
  messages: Array<CountedFailure>;
  moreMessages: boolean;
};

export type Health = {
  status: "ok";
};

export type Interval = {
  startsAt: string;
  running: number;
  completed: number;
  failed: number;
  cancelled: number;
};

export type Invitation = {
  id: string;
  email: string;
  role: "viewer" | "operator" | "owner";
  invitedBy: string;
  createdAt: string;
  expiresAt: string;
};

export type InvitationPage = {
  items: Array<Invitation>;
  nextCursor: string | null;
};

export type Item = {
  undone: boolean;
  calls: CallCounts | null;
  status: "pending" | "waiting" | "running" | "completed" | "failed" | "skipped" | "cancelled";
  attempts: number;
  output: unknown;
  outputOmitted: boolean;
  error: Failure | null;
  waiting: Waiting | null;
  skipped: Skipped | null;
  startedAt: string | null;
  endedAt: string | null;
  childRunId: string | null;
  index: number;
  item: unknown;
};

export type ItemCounts = {
  total: number;
  pending: number;
  open: number;
  failed: number;
};

export type ItemPage = {
  items: Array<Item>;
  nextCursor: string | null;
};

export type Key = {
  id: string;
  name: string;
  scope: "read" | "start" | "work" | "deploy";
  createdBy: string;
  createdAt: string;
  expiresAt: string | null;
  lastUsedAt: string | null;
};

export type KeyDeletion = {
  reason?: string | null | undefined;
};

export type KeyPage = {
  items: Array<Key>;
  nextCursor: string | null;
};

export type LastPush = {
  at: string;
  outcome: "succeeded" | "failed";
  errorClass: string | null;
  status: number | null;
};

export type LimitInUse = {
  kind: "concurrency" | "limit";
  name: string | null;
  steps: Array<string>;
  keyPaths: Array<string>;
  key: string | null;
  concurrency: number | null;
  perSecond: number | null;
  running: number;
  waiting: number;
  heldUntil: string | null;
  next: Array<Waiter>;
};

export type LimitInUsePage = {
  items: Array<LimitInUse>;
  nextCursor: string | null;
};

export type Me = {
  id: string;
  name: string | null;
  email: string | null;
  workspaces: Array<MyWorkspace>;
};

export type Member = {
  role: "viewer" | "operator" | "owner";
  userId: string;
  actor: string;
  issuer: string;
  name: string | null;
  email: string | null;
};

export type MemberPage = {
  items: Array<Member>;
  nextCursor: string | null;
};

export type MyWorkspace = {
  id: string;
  name: string;
  role: "viewer" | "operator" | "owner";
};

export type NamedActor = {
  actor: string;
  name: string | null;
  isCurrent: boolean;
};

export type NamedActorPage = {
  items: Array<NamedActor>;
  nextCursor: string | null;
};

export type NamedSecret = {
  name: string;
  source: "app" | "environment";
};

export type NewApp = {
  handlerBaseUrl?: string | null | undefined;
  description?: string | null | undefined;
  name: string;
};

export type NewBulkJob = {
  action: "cancel" | "redrive" | "rewind" | "skip" | "edit_state" | "signal" | "purge";
  filter?: BulkFilter | undefined;
  runIds?: Array<string> | undefined;
  fromJob?: string | undefined;
  batch?: string | null | undefined;
  idempotencyKey?: string | null | undefined;
  args?: Record<string, unknown> | null | undefined;
  reason?: string | null | undefined;
  perSecond?: number | null | undefined;
  dryRun?: boolean | undefined;
};

export type NewCalls = {
  attemptToken: string;
  calls: Array<{
    name: string;
    n: number;
    output?: unknown;
    error?: {
      message?: string | undefined;
      retryable?: boolean | undefined;
      retryAfterSeconds?: number | null | undefined;
    } | null | undefined;
    retry?: {
      maxAttempts?: number | null | undefined;
      backoff?: "exponential" | "fixed" | null | undefined;
      baseDelayMs?: number | null | undefined;
      maxDelayMs?: number | null | undefined;
    } | null | undefined;
    sleep?: {
      seconds?: number | null | undefined;
      until?: string | null | undefined;
    } | null | undefined;
    wait?: {
      signals: Array<string>;
      timeoutSeconds?: number | null | undefined;
    } | null | undefined;
    workflow?: {
      id: string;
      params?: Record<string, unknown> | null | undefined;
    } | null | undefined;
    links?: {
      signals: Array<string>;
    } | null | undefined;
  }>;
};

export type NewInvitation = {
  email: string;
  role: "viewer" | "operator" | "owner";
};

export type NewKey = {
  reason?: string | null | undefined;
  name: string;
  scope: "read" | "start" | "work" | "deploy";
  expiresAt?: string | null | undefined;
};

export type NewRun = {
  workflow: string;
  params?: Record<string, unknown> | null | undefined;
  idempotencyKey?: string | null | undefined;
};

export type NewSchedule = {
  workflow?: string | undefined;
  cron?: string | undefined;
  timezone?: string | undefined;
  params?: Record<string, unknown> | undefined;
  overlap?: "skip" | "allow" | undefined;
  paused?: boolean | undefined;
};

export type NewWorkspace = {
  name: string;
  ownerEmail: string;
};

export type NewWorkspaceApp = {
  handlerBaseUrl?: string | null | undefined;
  description?: string | null | undefined;
  name: string;
};

export type NoArguments = object;

export type OpenApiDocument = {
  openapi: string;
  [member: string]: unknown;
};

export type OptionalReason = {
  reason?: string | null | undefined;
};

export type Output = {
  output: unknown;
};

export type Parent = {
  runId: string;
  step: string;
  index: number | null;
};

export type PauseChange = {
  step: string;
  paused: boolean;
  actor: string;
  reason: string | null;
  at: string;
};

export type PauseState = {
  workflow: string;
  step: string;
  paused: boolean;
};

export type PausedStep = {
  workflow: string;
  step: string;
  actor: string;
  reason: string | null;
  at: string;
  backlog: number;
};

export type Planned = {
  step: string;
  action: "run" | "may_run" | "skip";
  items: number | null;
  why: string;
};

export type Problem = {
  error: string;
  message: string;
  fields?: Record<string, Array<string>> | undefined;
};

export type PurgeArguments = {
  deliveries?: boolean | undefined;
};

export type Reason = {
  reason: string;
};

export type Recorded = {
  status: "ok";
};

export type RecordedCall = {
  id: string;
  name: string;
  n: number;
  kind: "run" | "sleep" | "wait" | "workflow" | "links";
  status: "waiting" | "due" | "completed" | "failed" | "abandoned";
  output: unknown;
  error: Failure | null;
  attempts: number;
};

export type Redrive = {
  reason?: string | null | undefined;
  dryRun?: boolean | undefined;
  version?: number | "latest" | null | undefined;
  dropSignals?: boolean | undefined;
};

export type Registration = {
  id: string;
  version: number;
  triggerPath: string | null;
  warnings: Array<string>;
};

export type RepairWarning = {
  code: "compensation_ran" | "may_compensate_again" | "not_undone" | "stored_signal" | "replaces_outputs" | "also_redrives" | "child_keeps_version" | "fails_parent";
  message: string;
  step: string | null;
};

export type Repaired = {
  run: Run;
  willRun: Array<string>;
  plan: Array<Planned>;
  warnings: Array<RepairWarning>;
};

export type Replay = {
  id: string;
  at: string;
  outcome: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden";
  runId: string | null;
};

export type Rewind = {
  reason?: string | null | undefined;
  dryRun?: boolean | undefined;
  step: string;
  index?: number | null | undefined;
  call?: CallName | null | undefined;
  dropSignals?: boolean | undefined;
};

export type RoleChoice = {
  role: "viewer" | "operator" | "owner";
};

export type Rollover = {
  rolloverEndsAt: string;
};

export type Run = {
  id: string;
  appId: string;
  workflow: string;
  version: number;
  status: "running" | "completed" | "failed" | "cancelled";
  stuck: boolean;
  key: string | null;
  labels: Record<string, string>;
  idempotencyKey: string | null;
  params: Record<string, unknown>;
  state: Record<string, unknown>;
  stateVersion: number;
  createdAt: string;
  endedAt: string | null;
  scheduledAt: string | null;
  traceparent: string | null;
  error: Failure | null;
  deadline: string | null;
  output: unknown;
  undoing: Undoing | null;
  storedSignals: Array<StoredSignal>;
  actions: Array<string>;
  parent: Parent | null;
  steps: Record<string, Step>;
};

export type RunCounts = {
  intervals: Array<Interval>;
  cutAt: string | null;
};

export type RunPage = {
  items: Array<Run>;
  nextCursor: string | null;
};

export type Schedule = {
  id: string;
  workflow: string;
  cron: string;
  timezone: string;
  params: Record<string, unknown>;
  overlap: "skip" | "allow";
  paused: boolean;
  nextRunAt: string | null;
  lastRunId: string | null;
  skippedTicks: number;
  skipping: Skipping | null;
};

export type SchedulePage = {
  items: Array<Schedule>;
  nextCursor: string | null;
};

export type SecretDeletion = {
  reason?: string | null | undefined;
};

export type SecretRotation = {
  reason: string;
  rolloverSeconds?: number | undefined;
};

export type SecretValue = {
  reason?: string | null | undefined;
  value: string;
  rolloverSeconds?: number | undefined;
};

export type Signal = {
  reason?: string | null | undefined;
  payload?: unknown;
  idempotencyKey?: string | null | undefined;
  waitId?: string | null | undefined;
};

export type SignalWait = {
  runId: string;
  until: string | null;
};

export type SignalWaits = {
  runs: number;
  nearest: Array<SignalWait>;
};

export type SigningSecret = {
  signingSecret: string;
};

export type Skip = {
  reason?: string | null | undefined;
  dryRun?: boolean | undefined;
  step: string;
  output?: unknown;
  index?: number | Array<number> | "failed" | null | undefined;
  call?: CallName | null | undefined;
};

export type Skipped = {
  cause: "condition" | "rule" | "upstream_failure" | "by_hand";
  reason: string;
};

export type Skipping = {
  ticks: number;
  at: string;
  cause: "overlap" | "already_ran" | "workflow_not_found" | "params_invalid";
  message: string;
};

export type SkippingSchedule = {
  ticks: number;
  at: string;
  cause: "overlap" | "already_ran" | "workflow_not_found" | "params_invalid";
  message: string;
  id: string;
  workflow: string;
  lastRunId: string | null;
};

export type Step = {
  undone: boolean;
  calls: CallCounts | null;
  status: "pending" | "waiting" | "running" | "completed" | "failed" | "skipped" | "cancelled";
  attempts: number;
  output: unknown;
  outputOmitted: boolean;
  error: Failure | null;
  waiting: Waiting | null;
  skipped: Skipped | null;
  startedAt: string | null;
  endedAt: string | null;
  childRunId: string | null;
  kind: "task" | "sleep" | "wait" | "signal" | "workflow";
  items: ItemCounts | null;
};

export type StoredSignal = {
  name: string;
  at: string;
  actor: string | null;
};

export type Task = {
  taskId: string;
  attempt: number;
  attemptToken: string;
  deadline: string;
  appId: string;
  workflow: string;
  version: number;
  runId: string;
  step: string;
  params: Record<string, unknown>;
  state: Record<string, unknown>;
  inputs: Record<string, unknown>;
  heartbeatSeconds?: number | undefined;
  scheduledAt?: string | undefined;
  traceparent?: string | undefined;
  item?: unknown;
  index?: number | undefined;
  signals?: Array<string> | undefined;
  calls?: Array<RecordedCall> | undefined;
  links?: Record<string, Record<string, string>> | undefined;
  undoes?: Undone | undefined;
};

export type TaskCompletion = {
  attemptToken: string;
  output?: unknown;
  state?: Record<string, unknown> | null | undefined;
  calls?: Array<{
    name: string;
    n: number;
    output?: unknown;
    error?: {
      message?: string | undefined;
      retryable?: boolean | undefined;
      retryAfterSeconds?: number | null | undefined;
    } | null | undefined;
    retry?: {
      maxAttempts?: number | null | undefined;
      backoff?: "exponential" | "fixed" | null | undefined;
      baseDelayMs?: number | null | undefined;
      maxDelayMs?: number | null | undefined;
    } | null | undefined;
    sleep?: {
      seconds?: number | null | undefined;
      until?: string | null | undefined;
    } | null | undefined;
    wait?: {
      signals: Array<string>;
      timeoutSeconds?: number | null | undefined;
    } | null | undefined;
    workflow?: {
      id: string;
      params?: Record<string, unknown> | null | undefined;
    } | null | undefined;
    links?: {
      signals: Array<string>;
    } | null | undefined;
  }> | null | undefined;
  resume?: boolean | undefined;
  taskId: string;
};

export type TaskError = {
  message?: string | undefined;
  retryable?: boolean | undefined;
  retryAfterSeconds?: number | undefined;
  call?: CallName | null | undefined;
};

export type TaskFailure = {
  attemptToken: string;
  error?: TaskError | null | undefined;
  calls?: Array<{
    name: string;
    n: number;
    output?: unknown;
    error?: {
      message?: string | undefined;
      retryable?: boolean | undefined;
      retryAfterSeconds?: number | null | undefined;
    } | null | undefined;
    retry?: {
      maxAttempts?: number | null | undefined;
      backoff?: "exponential" | "fixed" | null | undefined;
      baseDelayMs?: number | null | undefined;
      maxDelayMs?: number | null | undefined;
    } | null | undefined;
    sleep?: {
      seconds?: number | null | undefined;
      until?: string | null | undefined;
    } | null | undefined;
    wait?: {
      signals: Array<string>;
      timeoutSeconds?: number | null | undefined;
    } | null | undefined;
    workflow?: {
      id: string;
      params?: Record<string, unknown> | null | undefined;
    } | null | undefined;
    links?: {
      signals: Array<string>;
    } | null | undefined;
  }> | null | undefined;
};

export type Tasks = {
  items: Array<Task>;
};

export type TriggerSecret = {
  name: string;
  updatedAt: string;
  updatedBy: string;
  rolloverEndsAt: string | null;
  usedBy: Array<string>;
};

export type TriggerSecretPage = {
  items: Array<TriggerSecret>;
  nextCursor: string | null;
};

export type Undoing = {
  cause: "failed" | "cancelled" | "timeout";
};

export type Undone = {
  step: string;
  status: string;
  taskId: string | null;
  calls: Array<RecordedCall>;
};

export type Waiter = {
  runId: string;
  workflow: string;
  step: string | null;
  index: number | null;
  since: string;
};

export type Waiting = {
  reason: "dependencies" | "queued" | "worker" | "retry" | "sleep" | "signal" | "child" | "paused" | "limit" | "concurrency";
  until: string | null;
  since?: string | undefined;
  on?: Array<string> | undefined;
  signals?: Array<string> | undefined;
  id?: string | undefined;
  call?: CallName | undefined;
};

export type Workflow = {
  id: string;
  version: number;
  triggerPath: string | null;
  secrets: Array<NamedSecret>;
  description: string | null;
  pausedSteps: Array<string>;
  nextRunAt: string | null;
  latestVersion: number;
  createdAt: string;
  createdBy: string;
  definition: Record<string, unknown>;
  stepKinds: Record<string, string>;
  source: string;
  pauseChanges: Array<PauseChange>;
};

export type WorkflowResult = {
  id: string;
  workflow: string;
  outcome: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden";
  reason: string | null;
  runId: string | null;
};

export type WorkflowSummary = {
  id: string;
  version: number;
  triggerPath: string | null;
  secrets: Array<NamedSecret>;
  description: string | null;
  pausedSteps: Array<string>;
  nextRunAt: string | null;
};

export type WorkflowSummaryPage = {
  items: Array<WorkflowSummary>;
  nextCursor: string | null;
};

export type Workspace = {
  id: string;
  name: string;
  memberCount: number;
  ownerCount: number;
  appCount: number;
};

export type WorkspacePage = {
  items: Array<Workspace>;
  nextCursor: string | null;
};

/** A method for each route of the API. */
export class Client extends Transport {
  /** Register an app. Its API key is shown only here. */
  registerApp(input: NewApp, options?: RequestOptions): Promise<CreatedApp> {
    return this.send({"method":"POST","path":"/apps","body":"members"}, input, options);
  }

  /** List every app, or for an app key its own. */
  listApps(input: object = {}, options?: RequestOptions): Promise<AppPage> {
    return this.send({"method":"GET","path":"/apps"}, input, options);
  }

  /** Read an app. */
  getApp(input: {
    appId?: string | undefined;
  } = {}, options?: RequestOptions): Promise<AppDetails> {
    return this.send({"method":"GET","path":"/apps/{appId}"}, input, options);
  }

  /** Change an app's handler URL or description. */
  updateApp(input: AppSettings & {
    appId?: string | undefined;
  } = {}, options?: RequestOptions): Promise<App> {
    return this.send({"method":"PATCH","path":"/apps/{appId}","body":"members"}, input, options);
  }

  /** Name each actor given that is a member of the app's workspace, or one of its scoped keys. */
  listActors(input: {
    appId?: string | undefined;
    actor?: Array<string> | undefined;
  } = {}, options?: RequestOptions): Promise<NamedActorPage> {
    return this.send({"method":"GET","path":"/apps/{appId}/actors","query":{"actor":"repeated"}}, input, options);
  }

  /** Replace an app's API key at once. The new one is shown only here. */
  rotateApiKey(input: Reason & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<ApiKey> {
    return this.send({"method":"POST","path":"/apps/{appId}/api-key/rotate","body":"members"}, input, options);
  }

  /** List what was done with an app's credentials, newest first. */
  listCredentialHistory(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
  } = {}, options?: RequestOptions): Listing<AuditEntryPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/audit","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Fix a set of runs, and apply one action to each in the background. */
  startBulkJob(input: NewBulkJob & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<BulkJob> {
    return this.send({"method":"POST","path":"/apps/{appId}/bulk-jobs","body":"members"}, input, options);
  }

  /** List an app's bulk jobs, newest first. */
  listBulkJobs(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: "running" | "completed" | "failed" | "cancelled" | undefined;
    dryRun?: boolean | undefined;
    batch?: string | undefined;
  } = {}, options?: RequestOptions): Listing<BulkJobSummaryPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/bulk-jobs","query":{"limit":"repeated","cursor":"repeated","status":"repeated","dryRun":"repeated","batch":"repeated"}}, input, options);
  }

  /** Read a bulk job and its progress. */
  getBulkJob(input: {
    appId?: string | undefined;
    jobId: string;
  }, options?: RequestOptions): Promise<BulkJob> {
    return this.send({"method":"GET","path":"/apps/{appId}/bulk-jobs/{jobId}"}, input, options);
  }

  /** Stop a job before its next run. What it has done stands. */
  cancelBulkJob(input: BulkJobCancellation & {
    appId?: string | undefined;
    jobId: string;
  }, options?: RequestOptions): Promise<BulkJob> {
    return this.send({"method":"POST","path":"/apps/{appId}/bulk-jobs/{jobId}/cancel","body":"members"}, input, options);
  }

  /** List what became of each run that a job has reached, in the job's order. */
  listBulkResults(input: {
    appId?: string | undefined;
    jobId: string;
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: "succeeded" | "failed" | "not_reached" | undefined;
    error?: string | undefined;
    runId?: string | undefined;
  }, options?: RequestOptions): Listing<BulkResultPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/bulk-jobs/{jobId}/results","query":{"limit":"repeated","cursor":"repeated","status":"repeated","error":"repeated","runId":"repeated"}}, input, options);
  }

  /** List what came to an app's triggers and what became of it, newest first. */
  listDeliveries(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
    workflow?: string | undefined;
    outcome?: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden" | undefined;
    runId?: string | undefined;
    eventId?: string | undefined;
    replayOf?: string | undefined;
  } = {}, options?: RequestOptions): Listing<DeliverySummaryPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/deliveries","query":{"limit":"repeated","cursor":"repeated","workflow":"repeated","outcome":"repeated","runId":"repeated","eventId":"repeated","replayOf":"repeated"}}, input, options);
  }

  /** Read a delivery, with its headers and body if it was verified. */
  getDelivery(input: {
    appId?: string | undefined;
    deliveryId: string;
  }, options?: RequestOptions): Promise<Delivery> {
    return this.send({"method":"GET","path":"/apps/{appId}/deliveries/{deliveryId}"}, input, options);
  }

  /** Erase one entry of the delivery log, with its headers and body. */
  deleteDelivery(input: NoArguments & {
    appId?: string | undefined;
    deliveryId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/deliveries/{deliveryId}","body":"members"}, input, options);
  }

  /** Put a verified delivery through today's filter, duplicate check and schema. */
  replayDelivery(input: {
    appId?: string | undefined;
    deliveryId: string;
  }, options?: RequestOptions): Promise<DeliverySummary> {
    return this.send({"method":"POST","path":"/apps/{appId}/deliveries/{deliveryId}/replay"}, input, options);
  }

  /** Read an app's backlog, pauses and grouped failures. */
  getAppHealth(input: {
    appId?: string | undefined;
  } = {}, options?: RequestOptions): Promise<AppHealth> {
    return this.send({"method":"GET","path":"/apps/{appId}/health"}, input, options);
  }

  /** Make a key that can do one job. It is shown only here. */
  createKey(input: NewKey & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<CreatedKey> {
    return this.send({"method":"POST","path":"/apps/{appId}/keys","body":"members"}, input, options);
  }

  /** List an app's scoped keys, oldest first. */
  listKeys(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
  } = {}, options?: RequestOptions): Listing<KeyPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/keys","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Delete a scoped key, from its next request on. */
  deleteKey(input: KeyDeletion & {
    appId?: string | undefined;
    keyId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/keys/{keyId}","body":"members"}, input, options);
  }

  /** Start a run, or return the one that has the idempotency key. It can wait for the end. */
  startRun(input: NewRun & {
    appId?: string | undefined;
    waitSeconds?: number | undefined;
  }, options?: RequestOptions): Promise<Run> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs","query":{"waitSeconds":"repeated"},"body":"members"}, input, options);
  }

  /** List an app's runs, newest first. */
  listRuns(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: Array<"running" | "completed" | "failed" | "cancelled"> | undefined;
    workflow?: string | undefined;
    step?: string | undefined;
    key?: string | undefined;
    label?: Array<string> | undefined;
    idempotencyKey?: string | undefined;
    errorClass?: string | undefined;
    errorContains?: string | undefined;
    failure?: string | undefined;
    stuck?: boolean | undefined;
    waitingFor?: string | undefined;
    createdAfter?: string | undefined;
    createdBefore?: string | undefined;
    endedAfter?: string | undefined;
    endedBefore?: string | undefined;
    id?: Array<string> | undefined;
  } = {}, options?: RequestOptions): Listing<RunPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/runs","query":{"limit":"repeated","cursor":"repeated","status":"joined","workflow":"repeated","step":"repeated","key":"repeated","label":"repeated","idempotencyKey":"repeated","errorClass":"repeated","errorContains":"repeated","failure":"repeated","stuck":"repeated","waitingFor":"repeated","createdAfter":"repeated","createdBefore":"repeated","endedAfter":"repeated","endedBefore":"repeated","id":"joined"}}, input, options);
  }

  /** Delete an ended run with its history and, if asked, its deliveries. Its key is freed. */
  purgeRun(input: PurgeArguments & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/runs/{runId}","body":"members"}, input, options);
  }

  /** Read a run. With waitSeconds, answer as soon as it has ended. */
  getRun(input: {
    appId?: string | undefined;
    runId: string;
    waitSeconds?: number | undefined;
  }, options?: RequestOptions): Promise<Run> {
    return this.send({"method":"GET","path":"/apps/{appId}/runs/{runId}","query":{"waitSeconds":"repeated"}}, input, options);
  }

  /** End a running run, after undoing its work unless undo is false. */
  cancelRun(input: Cancel & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<Repaired> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs/{runId}/cancel","body":"members"}, input, options);
  }

  /** List what happened to a run, oldest first. */
  getHistory(input: {
    appId?: string | undefined;
    runId: string;
    limit?: number | undefined;
    cursor?: string | undefined;
    type?: Array<string> | undefined;
    step?: string | undefined;
    hasActor?: boolean | undefined;
  }, options?: RequestOptions): Listing<EventPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/runs/{runId}/history","query":{"limit":"repeated","cursor":"repeated","type":"joined","step":"repeated","hasActor":"repeated"}}, input, options);
  }

  /** Start failed and cancelled steps afresh, on this version or another. */
  redriveRun(input: Redrive & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<Repaired> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs/{runId}/redrive","body":"members"}, input, options);
  }

  /** Run a step again, from its start or from one of its calls, and all that come after it. */
  rewindRun(input: Rewind & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<Repaired> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs/{runId}/rewind","body":"members"}, input, options);
  }

  /** Store a signal with a run, for a wait to take now or later. */
  sendSignal(input: Signal & {
    appId?: string | undefined;
    runId: string;
    name: string;
  }, options?: RequestOptions): Promise<Accepted> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs/{runId}/signals/{name}","body":"members"}, input, options);
  }

  /** Go on as if a step, some of its items or a call had completed with the output given. */
  skipStep(input: Skip & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<Repaired> {
    return this.send({"method":"POST","path":"/apps/{appId}/runs/{runId}/skip","body":"members"}, input, options);
  }

  /** Apply a JSON Merge Patch to a run's state. */
  editState(input: EditState & {
    appId?: string | undefined;
    runId: string;
  }, options?: RequestOptions): Promise<Repaired> {
    return this.send({"method":"PATCH","path":"/apps/{appId}/runs/{runId}/state","body":"members"}, input, options);
  }

  /** List the calls of a step or of one of its items, in the order of their first recording. */
  listCalls(input: {
    appId?: string | undefined;
    runId: string;
    step: string;
    limit?: number | undefined;
    cursor?: string | undefined;
    after?: number | undefined;
    index?: number | undefined;
  }, options?: RequestOptions): Listing<CallPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/runs/{runId}/steps/{step}/calls","query":{"limit":"repeated","cursor":"repeated","after":"repeated","index":"repeated"}}, input, options);
  }

  /** List the items of a for_each step, in order. */
  listItems(input: {
    appId?: string | undefined;
    runId: string;
    step: string;
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: "pending" | "waiting" | "running" | "completed" | "failed" | "skipped" | "cancelled" | null | undefined;
  }, options?: RequestOptions): Listing<ItemPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/runs/{runId}/steps/{step}/items","query":{"limit":"repeated","cursor":"repeated","status":"repeated"}}, input, options);
  }

  /** Read one step's output, such as one that its run's view had no room for. */
  getStepOutput(input: {
    appId?: string | undefined;
    runId: string;
    step: string;
  }, options?: RequestOptions): Promise<Output> {
    return this.send({"method":"GET","path":"/apps/{appId}/runs/{runId}/steps/{step}/output"}, input, options);
  }

  /** List an app's schedules by id, those of workflow files too. */
  listSchedules(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
    workflow?: string | undefined;
  } = {}, options?: RequestOptions): Listing<SchedulePage> {
    return this.list({"method":"GET","path":"/apps/{appId}/schedules","query":{"limit":"repeated","cursor":"repeated","workflow":"repeated"}}, input, options);
  }

  /** Make or replace a schedule. With paused alone, pause or resume any. */
  putSchedule(input: NewSchedule & {
    appId?: string | undefined;
    scheduleId: string;
  }, options?: RequestOptions): Promise<Schedule> {
    return this.send({"method":"PUT","path":"/apps/{appId}/schedules/{scheduleId}","body":"members"}, input, options);
  }

  /** Read a schedule, with its next tick and the ticks that it skipped. */
  getSchedule(input: {
    appId?: string | undefined;
    scheduleId: string;
  }, options?: RequestOptions): Promise<Schedule> {
    return this.send({"method":"GET","path":"/apps/{appId}/schedules/{scheduleId}"}, input, options);
  }

  /** End a schedule. The runs that it has started go on. */
  deleteSchedule(input: {
    appId?: string | undefined;
    scheduleId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/schedules/{scheduleId}"}, input, options);
  }

  /** Show the secret that pushes are signed with, and record who asked. */
  revealSigningSecret(input: Reason & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<SigningSecret> {
    return this.send({"method":"POST","path":"/apps/{appId}/signing-secret/reveal","body":"members"}, input, options);
  }

  /** Make a new signing secret. Until the rollover ends, the old one signs too. */
  rotateSigningSecret(input: SecretRotation & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<Rollover> {
    return this.send({"method":"POST","path":"/apps/{appId}/signing-secret/rotate","body":"members"}, input, options);
  }

  /** Take tasks of pull steps. Workflows and runs take turns, and old tasks go first. */
  claimTasks(input: Claim & {
    appId?: string | undefined;
  } = {}, options?: RequestOptions): Promise<Tasks> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/claim","body":"members"}, input, options);
  }

  /** Complete up to 100 tasks, each with a result of its own. */
  completeTasks(input: Completions & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<CompletionResults> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/complete","body":"members"}, input, options);
  }

  /** Record a function's calls, and keep its attempt so that it goes on with no replay. */
  recordCalls(input: NewCalls & {
    appId?: string | undefined;
    taskId: string;
  }, options?: RequestOptions): Promise<CallsRecorded> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/{taskId}/calls","body":"members"}, input, options);
  }

  /** Record a task's output and its patch to the run's state, or hand a function back. */
  completeTask(input: Completion & {
    appId?: string | undefined;
    taskId: string;
  }, options?: RequestOptions): Promise<Recorded> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/{taskId}/complete","body":"members"}, input, options);
  }

  /** Record a failed attempt. It is retried unless the error says otherwise. */
  failTask(input: TaskFailure & {
    appId?: string | undefined;
    taskId: string;
  }, options?: RequestOptions): Promise<Recorded> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/{taskId}/fail","body":"members"}, input, options);
  }

  /** Say that an attempt is still being worked on, and learn whether it is still wanted. */
  sendHeartbeat(input: Attempt & {
    appId?: string | undefined;
    taskId: string;
  }, options?: RequestOptions): Promise<Extended> {
    return this.send({"method":"POST","path":"/apps/{appId}/tasks/{taskId}/heartbeat","body":"members"}, input, options);
  }

  /** List the names of an app's trigger secrets, and the workflows that use each. */
  listTriggerSecrets(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
  } = {}, options?: RequestOptions): Listing<TriggerSecretPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/trigger-secrets","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Set a trigger secret. The value that it replaces still verifies for rolloverSeconds. */
  setTriggerSecret(input: SecretValue & {
    appId?: string | undefined;
    name: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"PUT","path":"/apps/{appId}/trigger-secrets/{name}","body":"members"}, input, options);
  }

  /** Delete a trigger secret. Workflows that name it refuse deliveries until it is set again. */
  deleteTriggerSecret(input: SecretDeletion & {
    appId?: string | undefined;
    name: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/trigger-secrets/{name}","body":"members"}, input, options);
  }

  /** Register several workflow files, all or none. With prune, delete the app's others. */
  deployWorkflows(input: Deployment & {
    appId?: string | undefined;
  }, options?: RequestOptions): Promise<Deployed> {
    return this.send({"method":"PUT","path":"/apps/{appId}/workflows","body":"members"}, input, options);
  }

  /** List an app's workflows, by id. */
  listWorkflows(input: {
    appId?: string | undefined;
    limit?: number | undefined;
    cursor?: string | undefined;
  } = {}, options?: RequestOptions): Listing<WorkflowSummaryPage> {
    return this.list({"method":"GET","path":"/apps/{appId}/workflows","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Register a workflow file, as YAML or JSON. Changed content becomes a new version. */
  registerWorkflow(input: { file: string | Record<string, unknown> } & {
    appId?: string | undefined;
    workflowId: string;
  }, options?: RequestOptions): Promise<Registration> {
    return this.send({"method":"PUT","path":"/apps/{appId}/workflows/{workflowId}","body":"file"}, input, options);
  }

  /** Read a workflow's latest version, or the one named, which outlives a deletion. */
  getWorkflow(input: {
    appId?: string | undefined;
    workflowId: string;
    version?: number | undefined;
  }, options?: RequestOptions): Promise<Workflow> {
    return this.send({"method":"GET","path":"/apps/{appId}/workflows/{workflowId}","query":{"version":"repeated"}}, input, options);
  }

  /** Start no more runs of a workflow. Those under way go on. */
  deleteWorkflow(input: {
    appId?: string | undefined;
    workflowId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/apps/{appId}/workflows/{workflowId}"}, input, options);
  }

  /** List a workflow's concurrency queues and limits by key, with who waits for each. */
  listLimits(input: {
    appId?: string | undefined;
    workflowId: string;
    limit?: number | undefined;
    cursor?: string | undefined;
    key?: string | undefined;
  }, options?: RequestOptions): Listing<LimitInUsePage> {
    return this.list({"method":"GET","path":"/apps/{appId}/workflows/{workflowId}/limits","query":{"limit":"repeated","cursor":"repeated","key":"repeated"}}, input, options);
  }

  /** Start no attempt of a step in any run, present or future. */
  pauseStep(input: OptionalReason & {
    appId?: string | undefined;
    workflowId: string;
    step: string;
  }, options?: RequestOptions): Promise<PauseState> {
    return this.send({"method":"POST","path":"/apps/{appId}/workflows/{workflowId}/steps/{step}/pause","body":"members"}, input, options);
  }

  /** Let a paused step's tasks start again. */
  resumeStep(input: OptionalReason & {
    appId?: string | undefined;
    workflowId: string;
    step: string;
  }, options?: RequestOptions): Promise<PauseState> {
    return this.send({"method":"POST","path":"/apps/{appId}/workflows/{workflowId}/steps/{step}/resume","body":"members"}, input, options);
  }

  /** List the deliveries of every app in reach, newest first. */
  listAllDeliveries(input: {
    limit?: number | undefined;
    cursor?: string | undefined;
    workflow?: string | undefined;
    outcome?: "accepted" | "applied" | "ignored" | "deduplicated" | "rejected" | "forbidden" | undefined;
    runId?: string | undefined;
    eventId?: string | undefined;
    replayOf?: string | undefined;
  } = {}, options?: RequestOptions): Listing<DeliverySummaryPage> {
    return this.list({"method":"GET","path":"/deliveries","query":{"limit":"repeated","cursor":"repeated","workflow":"repeated","outcome":"repeated","runId":"repeated","eventId":"repeated","replayOf":"repeated"}}, input, options);
  }

  /** Check that the server can use its database, and holds its master key. */
  getHealth(input: object = {}, options?: RequestOptions): Promise<Health> {
    return this.send({"method":"GET","path":"/health"}, input, options);
  }

  /** Take up any invitations, and say who the caller is and where they belong. */
  getMe(input: object = {}, options?: RequestOptions): Promise<Me> {
    return this.send({"method":"GET","path":"/me"}, input, options);
  }

  /** List the apps of the caller's workspaces, oldest first. */
  listMyApps(input: {
    limit?: number | undefined;
    cursor?: string | undefined;
  } = {}, options?: RequestOptions): Listing<AppPage> {
    return this.list({"method":"GET","path":"/me/apps","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Read counters and queue depths, in Prometheus's text format. */
  getMetrics(input: object = {}, options?: RequestOptions): Promise<string> {
    return this.send({"method":"GET","path":"/metrics","isText":true}, input, options);
  }

  /** Describe this server's routes in OpenAPI 3.1. */
  getOpenapi(input: object = {}, options?: RequestOptions): Promise<OpenApiDocument> {
    return this.send({"method":"GET","path":"/openapi.json"}, input, options);
  }

  /** List the runs of every app in reach, newest first. */
  listAllRuns(input: {
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: Array<"running" | "completed" | "failed" | "cancelled"> | undefined;
    workflow?: string | undefined;
    step?: string | undefined;
    key?: string | undefined;
    label?: Array<string> | undefined;
    idempotencyKey?: string | undefined;
    errorClass?: string | undefined;
    errorContains?: string | undefined;
    failure?: string | undefined;
    stuck?: boolean | undefined;
    waitingFor?: string | undefined;
    createdAfter?: string | undefined;
    createdBefore?: string | undefined;
    endedAfter?: string | undefined;
    endedBefore?: string | undefined;
    id?: Array<string> | undefined;
  } = {}, options?: RequestOptions): Listing<RunPage> {
    return this.list({"method":"GET","path":"/runs","query":{"limit":"repeated","cursor":"repeated","status":"joined","workflow":"repeated","step":"repeated","key":"repeated","label":"repeated","idempotencyKey":"repeated","errorClass":"repeated","errorContains":"repeated","failure":"repeated","stuck":"repeated","waitingFor":"repeated","createdAfter":"repeated","createdBefore":"repeated","endedAfter":"repeated","endedBefore":"repeated","id":"joined"}}, input, options);
  }

  /** List the bulk jobs of every app in reach, newest first. */
  listAllBulkJobs(input: {
    limit?: number | undefined;
    cursor?: string | undefined;
    status?: "running" | "completed" | "failed" | "cancelled" | undefined;
    dryRun?: boolean | undefined;
    batch?: string | undefined;
  } = {}, options?: RequestOptions): Listing<BulkJobSummaryPage> {
    return this.list({"method":"GET","path":"/runs/bulk-jobs","query":{"limit":"repeated","cursor":"repeated","status":"repeated","dryRun":"repeated","batch":"repeated"}}, input, options);
  }

  /** Count the runs that began in each recent interval, by status, over every app in reach. */
  countRuns(input: {
    intervalSeconds?: number | undefined;
    intervals?: number | undefined;
    appId?: string | undefined;
  } = {}, options?: RequestOptions): Promise<RunCounts> {
    return this.send({"method":"GET","path":"/runs/counts","query":{"intervalSeconds":"repeated","intervals":"repeated","appId":"repeated"}}, input, options);
  }

  /** Make a workspace, and invite its first owner. */
  createWorkspace(input: NewWorkspace, options?: RequestOptions): Promise<Workspace> {
    return this.send({"method":"POST","path":"/workspaces","body":"members"}, input, options);
  }

  /** List every workspace, or with needsOwner=true those that lack an owner, oldest first. */
  listWorkspaces(input: {
    limit?: number | undefined;
    cursor?: string | undefined;
    needsOwner?: boolean | undefined;
  } = {}, options?: RequestOptions): Listing<WorkspacePage> {
    return this.list({"method":"GET","path":"/workspaces","query":{"limit":"repeated","cursor":"repeated","needsOwner":"repeated"}}, input, options);
  }

  /** Register an app in a workspace, under a generated id. Its API key is shown only here. */
  registerWorkspaceApp(input: NewWorkspaceApp & {
    workspaceId: string;
  }, options?: RequestOptions): Promise<CreatedApp> {
    return this.send({"method":"POST","path":"/workspaces/{workspaceId}/apps","body":"members"}, input, options);
  }

  /** Let whoever signs in with this verified address join. No email is sent. */
  invite(input: NewInvitation & {
    workspaceId: string;
  }, options?: RequestOptions): Promise<Invitation> {
    return this.send({"method":"POST","path":"/workspaces/{workspaceId}/invitations","body":"members"}, input, options);
  }

  /** List the invitations that can still be used, oldest first. */
  listInvitations(input: {
    workspaceId: string;
    limit?: number | undefined;
    cursor?: string | undefined;
  }, options?: RequestOptions): Listing<InvitationPage> {
    return this.list({"method":"GET","path":"/workspaces/{workspaceId}/invitations","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Withdraw an invitation. */
  withdrawInvitation(input: {
    workspaceId: string;
    invitationId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/workspaces/{workspaceId}/invitations/{invitationId}"}, input, options);
  }

  /** List a workspace's members, in the order that they joined. */
  listMembers(input: {
    workspaceId: string;
    limit?: number | undefined;
    cursor?: string | undefined;
  }, options?: RequestOptions): Listing<MemberPage> {
    return this.list({"method":"GET","path":"/workspaces/{workspaceId}/members","query":{"limit":"repeated","cursor":"repeated"}}, input, options);
  }

  /** Remove a member. Their account at the provider is left alone. */
  removeMember(input: {
    workspaceId: string;
    userId: string;
  }, options?: RequestOptions): Promise<void> {
    return this.send({"method":"DELETE","path":"/workspaces/{workspaceId}/members/{userId}"}, input, options);
  }

  /** Change a member's role, from their next request on. */
  changeRole(input: RoleChoice & {
    workspaceId: string;
    userId: string;
  }, options?: RequestOptions): Promise<Member> {
    return this.send({"method":"PUT","path":"/workspaces/{workspaceId}/members/{userId}/role","body":"members"}, input, options);
  }
}
