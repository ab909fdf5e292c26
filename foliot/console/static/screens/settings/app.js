// One app: its handler, its credentials, and who has touched them.

import { appPath, get, getAll, request } from "../../lib/api.js";
import { appName, caller, mayOperate, mayOwn } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { pageLink } from "../../lib/links.js";
import { Pages } from "../../lib/pages.js";
import { ask } from "../../ui/dialog.js";
import { linesField, textField } from "../../ui/fields.js";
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
  warning,
} from "../../ui/parts.js";
import { badge } from "../../ui/status.js";
import { credentials } from "./credentials.js";
import { scopedKeys } from "./scoped-keys.js";
import { triggerSecrets } from "./trigger-secrets.js";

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
      linesField("description", "Description", { value: app.description ?? "" }),
    ],
    async submit(values) {
      // A URL that is left alone may be one that only an operator token could have set.
      const changes = Object.entries(values)
        .map(([name, value]) => [name, value ?? null])
        .filter(([name, value]) => value !== (app[name]?.replace(/\r\n?/g, "\n") ?? null));
      await request("PATCH", appPath(app.id), Object.fromEntries(changes));
      return "Saved.";
    },
  });
}

// People choose their own names, so a name never appears without the kind and the fixed id.
const KINDS = { operator: "operator token", app: "app key", user: "user" };
const HISTORY_COLUMNS = [
  [
    "Action",
    (entry) =>
      twoLines(code(entry.action), [
        time(entry.at),
        entry.subject && ` · ${entry.key?.name ?? entry.subject}`,
      ]),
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
  view.keepFresh(async () => {
    const [app, { lastPush, handlerProblem }, secrets, keys] = await Promise.all([
      get(address),
      get(`${address}/health`),
      mayOperate(appId) && getAll(`${address}/trigger-secrets`),
      mayOwn(appId) && caller.kind !== "key" && getAll(`${address}/keys`),
      mayOwn(appId) && history.reload(),
    ]);
    const entries = history.items.length
      ? [table(HISTORY_COLUMNS, history.items), moreButton(view, history)]
      : empty("Nothing yet", "Each reveal, rotation and trigger secret is recorded here.");
    view.draw(
      app.name,
      heading(appName(appId), {
        trail: [["Settings", pageLink("settings")]],
        actions: mayOwn(appId) && button("Edit", () => edit(app)),
      }),
      handlerProblem && warning(handlerProblem),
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
          ["Description", app.description && h("p.lines", app.description)],
        ]),
      ),
      mayOwn(appId) && credentials(app),
      keys && scopedKeys(appId, keys),
      secrets && triggerSecrets(appId, secrets),
      mayOwn(appId) && card("Credential history", entries),
    );
  });
}
