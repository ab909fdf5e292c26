import { appPath, path, request } from "../../lib/api.js";
import { ask } from "../../ui/dialog.js";
import { numberField, reasonField, textField } from "../../ui/fields.js";
import { button, card, code, empty, muted, row, table, time, twoLines } from "../../ui/parts.js";

const secretPath = (address, name) => address + path`/trigger-secrets/${name}`;

function set(address, existing) {
  const rollover = { value: 0, hint: "The value that this replaces still verifies for this long." };
  ask({
    title: existing ? `Replace ${existing}` : "Add a trigger secret",
    verb: "Save secret",
    intro: "It is stored encrypted, and can never be read back.",
    fields: [
      !existing &&
        textField("name", "Name", { required: true, placeholder: "STRIPE_WEBHOOK_SECRET" }),
      textField("value", "Value", {
        type: "password",
        required: true,
        autocomplete: "new-password",
      }),
      existing && numberField("rolloverSeconds", "Rollover, in seconds", rollover),
      reasonField(),
    ].filter(Boolean),
    submit: ({ name = existing, ...body }) =>
      request("PUT", secretPath(address, name), body).then(() => "The secret was saved."),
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
    `Set by ${secret.updatedBy} `,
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
