// What only TypeScript has: its types, and the ways in which promises are combined.
import assert from "node:assert/strict";
import { createHmac, randomBytes } from "node:crypto";
import { test } from "node:test";
import { setTimeout as pause } from "node:timers/promises";
import { inspect } from "node:util";
import { Client, type StepFunction, Steps, type Task } from "foliot-sdk";

delete process.env.FOLIOT_TOKEN; // So that calls go in the answer.

async function send(step: StepFunction, calls: object[] = [], client?: Client) {
  const key = randomBytes(24);
  const steps = new Steps({ signingSecret: key.toString("base64"), client }).step("a", step);
  const deadline = new Date(Date.now() + 60_000);
  const names = { taskId: "t", appId: "app", step: "a", attemptToken: "hush", signals: ["go"] };
  const body = JSON.stringify({ ...names, deadline, params: {}, state: {}, calls });
  const time = String(Math.floor(Date.now() / 1000));
  const signature = `v1,${createHmac("sha256", key).update(`i.${time}.${body}`).digest("base64")}`;
  const headers = { "webhook-id": "i", "webhook-timestamp": time, "webhook-signature": signature };
  const request = new Request("http://127.0.0.1/", { method: "POST", headers, body });
  return (await (await steps.fetch()(request)).json()) as Record<string, unknown>;
}

const ended = (name: string, output: unknown = null, kind = "run", n = 1) => {
  return { name, n, kind, status: "completed", output };
};

test("a result has the type that it has after JSON", async () => {
  const answer = await send(
    async (task) => {
      const order = await task.run("a", async () => ({ at: new Date(0), lines: [{ n: 1 }] }));
      const [at, n]: [string, number | undefined] = [order.at, order.lines[0]?.n];
      // @ts-expect-error: it is no longer a Date.
      order.at.getTime;
      const nothing: null = await task.run("b", () => {});
      return [at, n, nothing];
    },
    [ended("a", { at: "1970", lines: [{ n: 1 }] }), ended("b")],
  );
  assert.deepEqual(answer, { output: ["1970", 1, null] });
});

test("calls of one name run side by side, numbered as they were made", async () => {
  const answer = await send((task) =>
    Promise.all([pause, async () => 0].map((work) => task.run("fetch", () => work(30, 30)))),
  );
  const calls = [
    { name: "fetch", n: 2, output: 0 },
    { name: "fetch", n: 1, output: 30 },
  ];
  assert.deepEqual(answer, { calls, resume: true });
});

test("branches may share a name only while their order is certain", async (t) => {
  t.mock.method(console, "error", () => {});
  const inBranches = (first: (task: Task, id: number) => Promise<unknown>, calls?: object[]) =>
    send(async (task) => {
      await pause(1);
      const branch = async (id: number) => {
        await first(task, id);
        return task.run("charge", () => pause(20, id));
      };
      return Promise.all([branch(1), branch(2)]);
    }, calls);

  const lookups = [ended("find 2"), ended("find 1")];
  const certain = await inBranches((task, id) => task.run(`find ${id}`, () => {}), lookups);
  const calls = [
    { name: "charge", n: 1, output: 2 },
    { name: "charge", n: 2, output: 1 },
  ];
  assert.deepEqual(certain, { calls, resume: true });
  const byChance = await inBranches((_, id) => pause(id));
  assert.match(inspect(byChance), /'charge' is used in two branches.*retryable: false/s);
});

test("a call that is awaited later does not hand the task back sooner", async () => {
  const answer = await send(async (task) => {
    const answered = task.wait("answer", "go");
    await pause(20);
    await task.run("ask", () => "asked");
    await answered;
  });
  const calls = [
    { name: "answer", n: 1, wait: { signals: ["go"] } },
    { name: "ask", n: 1, output: "asked" },
  ];
  assert.deepEqual(answer, { calls, resume: true });
});

test("a replay waits for a branch that is slow to reach its recorded call", async () => {
  const answer = await send(
    (task) => Promise.race([task.run("b", () => 0), pause(20).then(() => task.run("a", () => 0))]),
    [ended("a", "a won"), ended("b", "b won")],
  );
  assert.deepEqual(answer, { output: "a won" });
});

test("an abandoned run is told, and is not waited for", async () => {
  let told: AbortSignal | undefined;
  const answer = await send(async (task) => {
    const slow = task.run("slow", ({ abandoned }) => {
      told = abandoned;
      return new Promise(() => {});
    });
    while (!told) await pause(1);
    slow.abandon();
  });
  assert.deepEqual([answer, told?.aborted], [{ output: null }, true]);
});

test("a hand-back aborts the task's signal, and runs no finally", async () => {
  const seen: string[] = [];
  await send(async (task) => {
    task.abandoned.addEventListener("abort", () => seen.push("aborted"));
    await task.sleep("nap", { until: new Date() }).finally(() => seen.push("finally"));
  });
  assert.deepEqual(seen, ["aborted"]);
});

test("a misspelt option fails the step, and does not wait for ever", async (t) => {
  t.mock.method(console, "error", () => {});
  // @ts-expect-error: it is timeoutSeconds.
  const answer = await send((task) => task.wait("answer", "go", { timeout: 5 }));
  assert.match(inspect(answer), /may have timeoutSeconds.*retryable: false/s);
});

test("results go in the answer if the client cannot record them", async (t) => {
  t.mock.method(console, "error", () => {});
  const refused = new Client({ token: "wrong" });
  const answer = await send((task) => task.run("a", () => 1), [], refused);
  assert.deepEqual(answer, { calls: [{ name: "a", n: 1, output: 1 }], resume: true });
});

test("the calls of a wide fan-out are replayed", async () => {
  const calls = Array.from({ length: 1000 }, (_, i) => ended("a", 1, "run", i + 1));
  const answer = await send(async (task) => {
    const ones = await Promise.all(calls.map(() => task.run("a", () => 0)));
    return ones.reduce((sum, one) => sum + one);
  }, calls);
  assert.deepEqual(answer, { output: 1000 });
});

test("a logged task does not show its token, and a step is declared once", async () => {
  assert.doesNotMatch(String((await send((task) => inspect(task))).output), /hush/);
  const steps = new Steps().step("a", () => 1);
  assert.throws(() => steps.step("a", () => 2), /already a function/);
  // @ts-expect-error: the name comes first.
  assert.throws(() => steps.step(() => 1), TypeError);
});
