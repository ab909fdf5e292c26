// An app's API key and signing secret.

import { appPath, get, post } from "../../lib/api.js";
import { caller } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { moment } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { ask, showSecret } from "../../ui/dialog.js";
import { numberField, reasonField } from "../../ui/fields.js";
import { button, card, note, row, time, twoLines, warning } from "../../ui/parts.js";

const ROTATED_MEANWHILE = "Nothing was done: someone has just rotated this secret.";

const why = () => reasonField({ required: true, hint: "Kept in the credential history." });

function rotateKey(address) {
  ask({
    title: "Rotate API key",
    intro: "The present key stops working at once, and so do bulk jobs that it started.",
    isDangerous: true,
    fields: [why()],
    async submit(body) {
      const { apiKey } = await post(`${address}/api-key/rotate`, body);
      showSecret("New API key", "Store it now. It is shown only this once.", apiKey);
    },
  });
}

function revealSecret(address) {
  ask({
    title: "Reveal signing secret",
    fields: [why()],
    async submit(body) {
      const { signingSecret } = await post(`${address}/signing-secret/reveal`, body);
      showSecret("Signing secret", "Your handler checks each push with it.", signingSecret);
    },
  });
}

function rotateSecret(address) {
  const hint = "The old secret also signs each push for this long. After a leak, give 0.";
  ask({
    title: "Rotate signing secret",
    intro: "Afterwards, reveal the new one and deploy it before the rollover ends.",
    isDangerous: true,
    fields: [
      numberField("rolloverSeconds", "Rollover, in seconds", {
        value: 86_400,
        required: true,
        hint,
      }),
      why(),
    ],
    async preview() {
      const { rolloverEndsAt } = await get(address);
      const content = rolloverEndsAt
        ? warning(
            `A rollover runs until ${moment(rolloverEndsAt)}. Rotating again stops the oldest secret at once, so a handler that still has it refuses every push. Deploy the present secret first.`,
          )
        : note("No rollover is running.");
      return { content, end: rolloverEndsAt };
    },
    whatChanged: (now, seen) => now.end && now.end !== seen.end && ROTATED_MEANWHILE,
    async submit(body) {
      const { rolloverEndsAt } = await post(`${address}/signing-secret/rotate`, body);
      return `Rotated. The old secret signs until ${moment(rolloverEndsAt)}.`;
    },
  });
}

export function credentials(app) {
  const address = appPath(app.id);
  const entry = (name, use, ...buttons) =>
    h("div.row.spread", h("div.grow", twoLines(h("b", name), use)), row(buttons));
  return card(
    "Credentials",
    h(
      "div.padded.stack",
      entry(
        "API key",
        [
          "Your service calls Foliot with it.",
          app.apiKeyBy && [" It was shown to ", actor(app.id, app.apiKeyBy), "."],
        ],
        caller.kind !== "key" && button("Rotate key", () => rotateKey(address)),
      ),
      entry(
        "Signing secret",
        "Foliot signs its pushes with it.",
        button("Reveal", () => revealSecret(address)),
        button("Rotate secret", () => rotateSecret(address)),
      ),
      app.rolloverEndsAt &&
        warning(
          "A rollover is running. The old secret stops signing ",
          time(app.rolloverEndsAt),
          `, on ${moment(app.rolloverEndsAt)}.`,
        ),
    ),
  );
}
