// The environment names a real server, and an app with its key.
import assert from "node:assert/strict";
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { type TestContext, test } from "node:test";
import { inspect } from "node:util";
import { type api, Client, FoliotError, Steps, Unreachable } from "foliot-sdk";

const client = new Client();

async function clientOf(t: TestContext, listener: RequestListener): Promise<Client> {
  const server = createServer(listener).listen(0, "127.0.0.1");
  await once(server, "listening");
  t.after(() => server.close().closeAllConnections());
  return new Client({ url: `http://127.0.0.1:${(server.address() as AddressInfo).port}` });
}

test("a workflow is registered, and its runs started, signalled, listed and purged", async () => {
  const yaml = "id: flow\nsteps:\n  hold: { wait: { signal: go } }\n";
  await client.registerWorkflow({ workflowId: "flow", file: yaml });
  const steps = { hold: { wait: { signal: "go" } } };
  await client.registerWorkflow({ workflowId: "other", file: { id: "other", steps } });
  const runs: api.Run[] = [];
  for (const idempotencyKey of ["a/b?c", "b", "c", "a/b?c"]) {
    runs.push(await client.startRun({ workflow: "flow", idempotencyKey }));
  }
  const runId = runs[0]?.id as string;
  assert.equal(runs[3]?.id, runId);

  await client.sendSignal({ runId, name: "go", payload: 2n ** 63n + 1n });
  const run = await client.getRun({ runId, waitSeconds: 20 });
  assert.deepEqual(run.steps.hold?.output, { signal: "go", payload: 2n ** 63n + 1n });

  const listed = [];
  for await (const { id } of client.listRuns({ limit: 2, status: ["running", "completed"] })) {
    listed.push(id);
  }
  assert.deepEqual(new Set(listed), new Set(runs.map(({ id }) => id)));
  assert.equal((await client.listRuns({ idempotencyKey: "a/b?c" })).items.length, 1);
  assert.equal(await client.purgeRun({ runId }), undefined);
});

test("a refusal has the server's code and fields", async () => {
  await assert.rejects(client.getRun({ runId: "a/../b" }), { name: "ApiError", status: 404 });
  await assert.rejects(client.listRuns({ limit: 0 }), (error: { fields: object }) => {
    return "limit" in error.fields;
  });
  await assert.rejects(client.getRun({ runId: ".." }), /runId cannot be/);
  // @ts-expect-error: there is no such filter.
  await assert.rejects(client.listRuns({ staus: "failed" }), /takes no 'staus'/);
  await assert.rejects(new Client({ app: "" }).listRuns(), /FOLIOT_APP/);
});

test("credentials are in no error and no dump", () => {
  for (const options of [{ token: "hush\nhush" }, { url: "http://me:hush@127.0.0.1" }]) {
    const isDiscreet = (error: unknown) => error instanceof FoliotError && !/hush/.test(`${error}`);
    assert.throws(() => new Client(options), isDiscreet);
  }
  assert.doesNotMatch(inspect(new Client({ token: "hush" })), /hush/);
});

test("only what is safe to repeat is sent again", async (t) => {
  let requests = 0;
  const busy = await clientOf(t, (_, response) => {
    requests++;
    response.writeHead(503, { "Retry-After": "0.001" }).end("<h1>Busy</h1>");
  });
  const sendsOf = async (request: () => Promise<unknown>) => {
    requests = 0;
    await assert.rejects(request, { code: "unexpected_reply", status: 503 });
    return requests;
  };
  assert.equal(await sendsOf(() => busy.getApp()), 3);
  assert.equal(await sendsOf(() => busy.startRun({ workflow: "flow" })), 1);
  assert.equal(await sendsOf(() => busy.startRun({ workflow: "flow", idempotencyKey: "k" })), 3);
});

test("a redirect is not followed, and silence ends in time", async (t) => {
  const moved = await clientOf(t, (_, reply) => reply.writeHead(307, { Location: "/" }).end());
  await assert.rejects(moved.getApp(), /redirect/);
  const silent = await clientOf(t, () => {});
  await assert.rejects(silent.getApp({}, { timeoutSeconds: 0.02 }), Unreachable);
  const signal = AbortSignal.timeout(20);
  await assert.rejects(silent.getApp({}, { signal }), { name: "TimeoutError" });
});

test("a worker outlasts an outage while it claims, and while it answers", async (t) => {
  t.mock.method(console, "error", () => {});
  const task = { appId: "app", step: "a", deadline: new Date(Date.now() + 60_000) };
  const items = ["one", "two"].map((taskId) => ({ ...task, taskId }));
  const [seen, outputs] = [new Set(), new Set()];
  const flaky = await clientOf(t, async (request, response) => {
    const body = (await json(request)) as { max?: number; output?: string };
    const isFirst = !seen.has(request.url);
    seen.add(request.url);
    if (isFirst) return request.socket.destroy();
    if (body.output && outputs.add(body.output).size === 2) worker.stop();
    return response.end(JSON.stringify({ items: items.splice(0, body.max ?? 0) }));
  });
  const worker = new Steps().step("a", ({ id }) => id).worker({ client: flaky, concurrency: 2 });
  await worker.run();
  assert.deepEqual(outputs, new Set(["one", "two"]));
});
