// A handler with no SDK: verify the push, do its step, and answer with JSON.
import { createServer } from "node:http";
import { Webhook } from "standardwebhooks";

const MAX_BODY_BYTES = 128 * 1024 * 1024;

/** Trying again would not help. Foliot retries any other error. */
class Fail extends Error {}

const steps = new Map(Object.entries({
  compose({ params }) {
    if (!params.name) throw new Fail("there is nobody to greet");
    return { output: `Hello, ${params.name}` };
  },
  shout({ inputs }) {
    return { output: inputs.compose.toUpperCase(), state: { greeted: true } };
  },
}));

const secret = process.env.FOLIOT_SIGNING_SECRET?.trim();
if (!secret) {
  console.error("Set FOLIOT_SIGNING_SECRET to the app's signing secret.");
  process.exit(1);
}
const signatures = new Webhook(secret);

const failure = (status, message, retryable = true) => [status, { error: { message, retryable } }];

async function answer(request) {
  const chunks = [];
  let size = 0;
  for await (const chunk of request) {
    size += chunk.length;
    if (size > MAX_BODY_BYTES) return failure(413, "the task is too large");
    chunks.push(chunk);
  }
  let task;
  try {
    // It needs the bytes as they came, and parses them only if the signature fits.
    task = signatures.verify(Buffer.concat(chunks), request.headers);
  } catch {
    return failure(401, "the signature is wrong or too old");
  }
  const step = steps.get(task.step);
  return step ? [200, await step(task)] : failure(500, `the handler has no step '${task.step}'`);
}

const server = createServer(async (request, response) => {
  const [status, body] = await answer(request).catch((error) => {
    if (error instanceof Fail) return failure(422, error.message, false);
    console.error(error);
    return failure(500, String(error));
  });
  response.writeHead(status, { "Content-Type": "application/json" }).end(JSON.stringify(body));
});

server.listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
