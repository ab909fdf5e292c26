// A function for each task in workflow.yaml. What it returns is the step's output.
//
// An error is retried; `Fail` is final. A task can arrive twice, with the same `task.id`: pass
// that on as the idempotency key of whatever you call.
import { createServer } from "node:http";
import { Fail, Steps, type Task } from "foliot-sdk";

interface Params {
  email: string;
  plan: string;
}

const steps = new Steps();

steps.step("create_account", (task: Task<Params>) => {
  const [username, domain] = task.params.email.split("@");
  if (domain === undefined) throw new Fail("the email address has no @");
  return { username };
});

steps.step("send_welcome", (task: Task<Params, { create_account: { username: string } }>) => {
  return { subject: `Welcome, ${task.inputs.create_account.username}` };
});

steps.step("send_reminder", () => {
  return { subject: "How is your trial going?" };
});

// `foliot dev` sets PORT and FOLIOT_SIGNING_SECRET. In production, set them and HOST yourself.
const { PORT = 3000, HOST = "127.0.0.1" } = process.env;
const server = createServer(steps.node());
server.listen(Number(PORT), HOST, () => console.log("The handler is ready."));
process.on("SIGTERM", () => server.close()); // Steps under way may finish.
