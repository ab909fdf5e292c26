// An app's further keys, each for one job.

import { appPath, path, post, request } from "../../lib/api.js";
import { h } from "../../lib/dom.js";
import { actor } from "../../ui/actor.js";
import { ask, showSecret } from "../../ui/dialog.js";
import { choiceField, reasonField, textField } from "../../ui/fields.js";
import { button, card, empty, muted, table, time, twoLines } from "../../ui/parts.js";

const SCOPES = [
  ["read", "read: see what a viewer sees"],
  ["start", "start: start, read and signal runs"],
  ["work", "work: claim and answer tasks"],
  ["deploy", "deploy: change workflows and schedules"],
];

function make(appId) {
  ask({
    title: "Make a scoped key",
    verb: "Make key",
    fields: [
      textField("name", "Name", { required: true, placeholder: "Where it will be used" }),
      choiceField("scope", "Scope", SCOPES),
      textField("expiresAt", "Expires (optional)", { type: "datetime-local" }),
      reasonField(),
    ],
    async submit({ expiresAt, ...body }) {
      const end = expiresAt && new Date(expiresAt).toISOString();
      const key = await post(`${appPath(appId)}/keys`, { ...body, expiresAt: end });
      showSecret(`Key for ${key.name}`, "Store it now. It is shown only this once.", key.apiKey);
    },
  });
}

function remove(appId, key) {
  ask({
    title: `Delete ${key.name}`,
    verb: "Delete key",
    intro: [
      "It stops working at once. ",
      key.lastUsedAt ? ["It was last used ", time(key.lastUsedAt), "."] : "It was never used.",
    ],
    isDangerous: true,
    fields: [reasonField()],
    submit: (body) =>
      request("DELETE", appPath(appId) + path`/keys/${key.id}`, body).then(
        () => "The key was deleted.",
      ),
  });
}

export function scopedKeys(appId, keys) {
  const expiry = ({ expiresAt }) =>
    expiresAt && [
      Date.parse(expiresAt) > Date.now() ? " · expires " : " · expired ",
      time(expiresAt),
    ];
  const columns = [
    ["Name", (key) => twoLines(key.name, ["Made by ", actor(appId, key.createdBy), expiry(key)])],
    ["Scope", (key) => h("span.tag", key.scope), "w-short"],
    [
      "Last used",
      (key) => (key.lastUsedAt ? time(key.lastUsedAt) : muted("Never")),
      "w-short wide-only",
    ],
    ["", (key) => button("Delete", () => remove(appId, key)), "figure w-short"],
  ];
  return card(
    "Scoped keys",
    keys.length
      ? table(columns, keys)
      : empty("No scoped keys", "Give a worker, a web shop or CI a key that can do only its job."),
    button("Make a key", () => make(appId)),
  );
}
