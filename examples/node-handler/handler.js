import { createServer } from "node:http";
import { Fail, Steps } from "foliot-sdk";

const steps = new Steps();

steps.step("compose", ({ params }) => {
  if (!params.name) throw new Fail("there is nobody to greet");
  return `Hello, ${params.name}`;
});

steps.step("shout", (task) => {
  task.patchState({ greeted: true });
  return task.inputs.compose.toUpperCase();
});

const server = createServer(steps.node());
server.listen(process.env.PORT ?? 3000, "127.0.0.1", () => {
  console.log(`Listening on http://127.0.0.1:${server.address().port}`);
});
process.on("SIGTERM", () => server.close());
