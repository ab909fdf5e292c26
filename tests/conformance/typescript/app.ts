// The suite's steps in TypeScript. ../app.py has the same ones, and says how they are used.
import { appendFileSync, existsSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { setTimeout as pause } from "node:timers/promises";
import express from "express";
import { CallFailed, Defer, Fail, Retry, Steps, type Task } from "foliot-sdk";

const steps = new Steps({ maxBodyBytes: 4 * 1024 * 1024 });
const BRISK = { maxAttempts: 2, baseDelayMs: 1 };

function note(task: Task<unknown>, words: string): string {
  appendFileSync(task.runId, `${words}\n`);
  return words;
}

async function gate(task: Task): Promise<string> {
  note(task, "at the gate");
  while (!existsSync(`${task.runId}.open`)) {
    await pause(10);
    if (task.abandoned.aborted) return note(task, "abandoned");
  }
  return "through";
}

steps.step("echo", (task) => {
  note(task, "echo");
  return {
    id: task.id,
    params: task.params,
    inputs: task.inputs,
    item: task.item ?? null,
    index: task.index ?? null,
    undoes: task.undoes ?? null,
    scheduledAt: task.scheduledAt ? task.scheduledAt.getTime() / 1000 : null,
    traceparent: task.traceparent ?? null,
    links: task.givenLinks,
  };
});

steps.step("echo", () => "special", { workflow: "special" });

steps.step("patch", (task: Task<{ patches: object[] }>) => {
  for (const each of task.params.patches) task.patchState(each);
  return task.state;
});

steps.step("stumble", (task: Task<{ how: string }>) => {
  const { how } = task.params;
  note(task, `${task.id} ${task.attemptToken}`);
  task.patchState({ attempt: task.attempt });
  if (how === "not JSON") return { ratio: Number.NaN };
  if (task.attempt > 1) return "recovered";
  throw {
    fail: new Fail("no stock ☹"),
    long: new Fail("é\ud800".repeat(100_000)),
    retry: new Retry("busy", { afterSeconds: 0.2 }),
    crash: new TypeError("oops"),
    defer: new Defer(),
  }[how];
});

steps.step("loop", async (task) => {
  note(task, "top");
  const done = [];
  for (const number of [0, 1, 2]) {
    done.push(await task.run("work", () => note(task, `work ${number}`)));
    await task.sleep("rest", { seconds: 0.01 });
  }
  const brief = await task.wait("brief", "other", { timeoutSeconds: 0.01 });
  return [done, brief, await task.wait("last", ["go", "other"])];
});

steps.step("chain", async (task: Task<{ big: bigint }>) => {
  note(task, "top");
  const ids = [];
  while (ids.length < 3) ids.push(await task.run("link", (call) => call.id));
  return [task.id, ids, await task.run("add", () => task.params.big + 1n)];
});

steps.step("flaky", async (task: Task<{ failures: number; catch?: boolean }>) => {
  const charge = (call: { id: string; attempt: number }) => {
    note(task, `${call.id} ${call.attempt}`);
    if (call.attempt <= task.params.failures) throw new TypeError("declined");
    return "charged";
  };
  try {
    return await task.run("charge", charge, { retry: BRISK });
  } catch (error) {
    if (!(error instanceof CallFailed && task.params.catch)) throw error;
    return [error.call.name, error.call.n, error.errorClass];
  }
});

steps.step("parent", (task) =>
  task.child("kid", "kid", task.params).then(
    (child) => child.state,
    () => "the child failed",
  ),
);

steps.step("ask", async (task) => {
  const links = await task.links("answer", ["go", "other"]);
  await task.run("send", () => note(task, links.go));
  return task.wait("answer", ["go", "other"]);
});

steps.step("guarded", async (task) => {
  try {
    await task.wait("last", "go");
  } catch {
    await task.run("caught", () => note(task, "caught"));
  } finally {
    await task.run("finally", () => note(task, "finally"));
  }
  return "done";
});

steps.step("branches", async (task) => {
  const order: string[] = [];
  const branch = async (name: string) => {
    await task.wait(name, name);
    order.push(name);
    await task.run(`after ${name}`, () => note(task, name));
  };
  await Promise.all([branch("go"), branch("other")]);
  await task.sleep("replay", { seconds: 0.01 });
  return order;
});

steps.step("race", async (task) => {
  const signal = task.wait("last", "go");
  await Promise.race([signal, task.sleep("timer", { seconds: 0.01 })]);
  await pause(50); // Work that is no call, while the loser is still open.
  signal.abandon();
  await task.sleep("after", { seconds: 0.01 });
  return "the timer won";
});

steps.step("err", async (task: Task<{ how: string }>) => {
  const mistakes: Record<string, () => Promise<unknown>> = {
    nested: () => task.run("outer", () => task.sleep("inner", { seconds: 1 })),
    patch: () => task.run("outer", () => task.patchState({ a: 1 })),
    signal: () => task.wait("last", "typo"),
    name: () => task.sleep("two\nlines", { seconds: 1 }),
    // @ts-expect-error: it takes a function.
    result: () => task.run("early", 5),
    large: () => task.run("large", () => "x".repeat(2 ** 20)),
    "not JSON": () => task.run("ratio", () => Infinity),
    defer: () => task.run("later", () => Promise.reject(new Defer())),
  };
  if (task.params.how === "unawaited") return void task.sleep("forgotten", { seconds: 1 });
  try {
    return await mistakes[task.params.how]?.();
  } catch {
    return "swallowed";
  }
});

steps.step("slow", gate);

steps.step("slow_call", async (task) => [
  await task.run("first", () => note(task, "first")),
  await task.run("second", () => gate(task)),
]);

steps.step("long_loop", async (task) => {
  note(task, "top");
  for (const delay of [2050, 0]) await task.run("nap", () => pause(delay));
});

function serve(): void {
  const app = express();
  app.all("/express", steps.express());
  app.all("/raw", express.raw({ type: "*/*", limit: "8mb" }), steps.express());
  app.all("/parsed", express.json(), steps.express());
  app.all("/fetch", async (request, response) => {
    const { method, headers } = request;
    const body = method === "POST" ? request : null;
    const init = { method, headers, body, duplex: "half" } as RequestInit;
    const reply = await steps.fetch()(new Request("http://127.0.0.1/", init));
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  const plain = steps.node();
  const server = createServer((request, response) =>
    (request.url === "/" ? plain : app)(request, response),
  );
  server.listen(0, "127.0.0.1", () => {
    console.log(`Ready at http://127.0.0.1:${(server.address() as AddressInfo).port}`);
  });
}

if (process.argv[2] === "pull") {
  console.log("Ready");
  await steps.worker().run();
} else {
  serve();
}
