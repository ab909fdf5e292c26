// One app: its handler, its credentials, and who has touched them.

import { appPath, get, getAll, post, request } from "../../lib/api.js";
import { caller, mayOperate, mayOwn } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { Pages } from "../../lib/pages.js";
import { moment } from "../../lib/words.js";
import { ask, showSecret } from "../../ui/dialog.js";
import { numberField, reasonField, textField } from "../../ui/fields.js";
import {
  button,
  card,
  code,
  empty,
  facts,
  heading,
  moreButton,
  muted,
  row,
  table,
  time,
  twoLines,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { triggerSecrets } from "./trigger-secrets.js";

const why = () => reasonField({ required: true, hint: "Kept in the credential history." });

function edit(app) {
  ask({
    title: `Edit ${app.name}`,
    verb: "Save",
    fields: [
      textField("handlerBaseUrl", "Handler URL", {
        type: "url",
        value: app.handlerBaseUrl ?? "",
        hint: "Where Foliot pushes its tasks.",
      }),
      textField("description", "Description", { value: app.description ?? "" }),
    ],
    async submit(values) {
      // A URL that is left alone may be one that only an operator token could have set.
      const changes = Object.entries(values)
        .map(([name, value]) => [name, value ?? null])
        .filter(([name, value]) => value !== app[name]);
      await request("PATCH", appPath(app.id), Object.fromEntries(changes));
      return "Saved.";
    },
  });
}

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
    async submit(body) {
      const { rolloverEndsAt } = await post(`${address}/signing-secret/rotate`, body);
      return `Rotated. The old secret signs until ${moment(rolloverEndsAt)}.`;
    },
  });
}

function credentials(address) {
  const entry = (name, use, ...buttons) =>
    h("div.row.spread", h("div.grow", twoLines(h("b", name), use)), row(buttons));
  return card(
    "Credentials",
    h(
      "div.padded.stack",
      entry(
        "API key",
        "Your service calls Foliot with it.",
        caller.kind !== "key" && button("Rotate key", () => rotateKey(address)),
      ),
      entry(
        "Signing secret",
        "Foliot signs its pushes with it.",
        button("Reveal", () => revealSecret(address)),
        button("Rotate secret", () => rotateSecret(address)),
      ),
    ),
  );
}

// People choose their own names, so a name never appears without the kind and the fixed id.
const KINDS = { operator: "operator token", app: "app key", user: "user" };
const HISTORY_COLUMNS = [
  [
    "Action",
    (entry) =>
      twoLines(code(entry.action), [time(entry.at), entry.subject && ` · ${entry.subject}`]),
  ],
  [
    "By",
    (entry) => [
      h("div.row", h("span.tag", KINDS[entry.actorKind]), h("bdi", entry.actorName)),
      entry.actor !== entry.actorName && h("div.muted.small", entry.actor),
    ],
  ],
  ["Reason", (entry) => entry.reason],
];

export function showApp(view, appId) {
  const address = appPath(appId);
  const history = new Pages(`${address}/audit`);
  view.keepFresh(
    async () => {
      const [app, { lastPush }, secrets] = await Promise.all([
        get(address),
        get(`${address}/health`),
        mayOperate(appId) && getAll(`${address}/trigger-secrets`),
        mayOwn(appId) && history.reload(),
      ]);
      const entries = history.items.length
        ? [table(HISTORY_COLUMNS, history.items), moreButton(view, history)]
        : empty("Nothing yet", "Each reveal, rotation and trigger secret is recorded here.");
      view.draw(
        app.name,
        heading(app.name, {
          trail: [["Settings", pageLink("settings")]],
          actions: mayOwn(appId) && button("Edit", () => edit(app)),
        }),
        h(
          "div.card.padded",
          facts([
            ["Id", code(app.id)],
            [
              "Handler URL",
              app.handlerBaseUrl
                ? code(app.handlerBaseUrl)
                : muted("None, so only pulled steps can run"),
            ],
            [
              "Last push",
              lastPush &&
                row(
                  badge(lastPush.outcome),
                  time(lastPush.at),
                  lastPush.errorClass && code(lastPush.errorClass),
                ),
            ],
            ["Description", app.description],
          ]),
        ),
        mayOwn(appId) && credentials(address),
        secrets && triggerSecrets(appId, secrets),
        mayOwn(appId) && card("Credential history", entries),
      );
    },
    () => 30_000,
  );
}
