// An app's trigger secrets.

import { appPath, getAll, path, request } from "../../lib/api.js";
import { moment } from "../../lib/words.js";
import { actor } from "../../ui/actor.js";
import { afresh, ask } from "../../ui/dialog.js";
import { incidental, numberField, reasonField, textField } from "../../ui/fields.js";
import {
  button,
  card,
  code,
  empty,
  muted,
  note,
  row,
  table,
  time,
  twoLines,
  warning,
} from "../../ui/parts.js";

const secretPath = (address, name) => address + path`/trigger-secrets/${name}`;

function replacing({ name, usedBy, rolloverEndsAt }) {
  const users = usedBy.length
    ? `${usedBy.join(", ")} refuses the old value`
    : "no workflow uses it";
  return [
    warning(`${name} is already set, and this replaces it. After the rollover, ${users}.`),
    rolloverEndsAt &&
      warning(`A rollover runs until ${moment(rolloverEndsAt)}. The oldest value stops at once.`),
  ];
}

/** Adding and replacing are one dialog, which goes by whether the name is in use. */
function set(address, given) {
  const readSecrets = async () =>
    new Map((await getAll(`${address}/trigger-secrets`)).map((each) => [each.name, each]));
  afresh(Promise.all([readSecrets(), getAll(`${address}/workflows`)]), ([secrets, workflows]) => {
    const readers = (name, source) =>
      workflows
        .filter((each) =>
          each.secrets.some((secret) => secret.name === name && secret.source === source),
        )
        .map((each) => each.id)
        .join(", ");
    const rollover = numberField("rolloverSeconds", "Rollover, in seconds", {
      value: 3600,
      required: true,
      hint: "The old value still verifies for this long. After a leak, give 0.",
    });
    ask({
      title: given ? `Replace ${given}` : "Add a trigger secret",
      verb: "Save secret",
      intro: "It is stored encrypted, and can never be read back.",
      fields: [
        !given &&
          textField("name", "Name", { required: true, placeholder: "STRIPE_WEBHOOK_SECRET" }),
        incidental(
          textField("value", "Value", {
            type: "password",
            required: true,
            autocomplete: "new-password",
          }),
        ),
        { ...incidental(rollover), when: (textOf) => secrets.has(given ?? textOf("name").trim()) },
        reasonField(),
      ].filter(Boolean),
      async preview({ name = given }) {
        const [existing, fromFile] = [secrets.get(name), readers(name, "environment")];
        const elsewhere =
          fromFile &&
          warning(
            `${fromFile} is served from a file, and reads ${name} from the server's environment. Saving it here does not change that: set it there, and restart the server.`,
          );
        if (!existing)
          return {
            content: elsewhere || note(`${name} is new. A workflow can name it in secret_from.`),
          };
        return {
          verb: "Replace secret",
          isDangerous: true,
          content: [elsewhere, replacing(existing)],
        };
      },
      async submit({ name = given, ...body }) {
        if (!secrets.has(name) && (await readSecrets()).has(name)) {
          throw new Error(
            `Someone has just set ${name}. Close this, and replace it if you mean to.`,
          );
        }
        await request("PUT", secretPath(address, name), body);
        return readers(name, "environment")
          ? `Saved, but ${readers(name, "environment")} still reads it from the environment.`
          : "The secret was saved.";
      },
    });
  });
}

function remove(address, { name, usedBy }) {
  ask({
    title: `Delete ${name}`,
    verb: "Delete secret",
    intro: usedBy.length
      ? `Deliveries to ${usedBy.join(", ")} are refused until it is set again.`
      : "No workflow uses it.",
    isDangerous: true,
    fields: [reasonField()],
    submit: (body) =>
      request("DELETE", secretPath(address, name), body).then(() => "The secret was deleted."),
  });
}

export function triggerSecrets(appId, secrets) {
  const address = appPath(appId);
  const changed = (secret) => [
    "Set by ",
    actor(appId, secret.updatedBy),
    " ",
    time(secret.updatedAt),
    secret.rolloverEndsAt && [" · rollover ends ", time(secret.rolloverEndsAt)],
  ];
  const columns = [
    ["Name", (secret) => twoLines(code(secret.name), changed(secret))],
    ["Used by", (secret) => secret.usedBy.join(", ") || muted("No workflow"), "wide-only"],
    [
      "",
      (secret) =>
        row(
          button("Replace", () => set(address, secret.name)),
          button("Delete", () => remove(address, secret)),
        ),
      "figure",
    ],
  ];
  const nothing = empty(
    "No trigger secrets",
    "A workflow registered through the API names one in secret_from.",
    `foliot secrets set NAME --app ${appId}`,
  );
  return card(
    "Trigger secrets",
    secrets.length ? table(columns, secrets) : nothing,
    button("Add a secret", () => set(address)),
  );
}
