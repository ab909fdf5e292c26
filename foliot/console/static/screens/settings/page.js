// The apps and workspaces in reach.

import { appPath, get, path, post } from "../../lib/api.js";
import { caller, reloadCaller, roleIn, workspaceName } from "../../lib/caller.js";
import { h } from "../../lib/dom.js";
import { appLink, workspaceLink } from "../../lib/links.js";
import { count, label } from "../../lib/words.js";
import { ask, showSecret } from "../../ui/dialog.js";
import { choiceField, textField } from "../../ui/fields.js";
import {
  button,
  card,
  code,
  empty,
  heading,
  link,
  muted,
  noApps,
  table,
  twoLines,
  warning,
} from "../../ui/parts.js";

const BUILT_IN = "default";

function addApp(workspaces) {
  ask({
    title: "Register an app",
    verb: "Register app",
    fields: [
      choiceField(
        "workspace",
        "Workspace",
        workspaces.map((each) => [each.id, each.name]),
      ),
      textField("name", "Name", { required: true }),
      textField("handlerBaseUrl", "Handler URL (optional)", {
        type: "url",
        hint: "Where Foliot pushes its tasks.",
      }),
    ],
    async submit({ workspace, ...body }) {
      const app = await post(
        workspace === BUILT_IN ? "/apps" : path`/workspaces/${workspace}/apps`,
        body,
      );
      // The key must be shown, whatever becomes of this.
      const health = await get(`${appPath(app.id)}/health`).catch(() => null);
      const problem = health?.handlerProblem && warning(health.handlerProblem);
      showSecret(
        `API key of ${app.name}`,
        "Store it now. It is shown only this once.",
        app.apiKey,
        problem,
      );
    },
  });
}

function addWorkspace() {
  ask({
    title: "Make a workspace",
    verb: "Make workspace",
    intro: "Its first owner joins by signing in with this address. No email is sent.",
    fields: [
      textField("name", "Name", { required: true }),
      textField("ownerEmail", "Owner's email", { type: "email", required: true }),
    ],
    submit: (body) => post("/workspaces", body).then(() => "The workspace was made."),
  });
}

function standing(workspace) {
  if (workspace.role) return `Your role: ${label(workspace.role)}`;
  const apps = count(workspace.appCount, "app");
  if (workspace.id === BUILT_IN) return `${apps} · built in, takes no members`;
  return `${apps} · ${count(workspace.memberCount, "member")}${workspace.ownerCount ? "" : " · needs an owner"}`;
}

export function showSettings(view) {
  view.keepFresh(async () => {
    await reloadCaller();
    const { workspaces } = caller;
    const operable = workspaces.filter((each) => roleIn(each.id) !== "viewer");
    const nameOf = (id) => workspaceName(id) ?? id;
    const appColumns = [
      ["App", (app) => twoLines(link(appLink(app.id), app.name), app.description)],
      ["Workspace", (app) => h("div.line", nameOf(app.workspaceId)), "w-medium"],
      [
        "Handler URL",
        (app) => h("div.line", app.handlerBaseUrl ? code(app.handlerBaseUrl) : muted("None")),
        "wide-only",
      ],
    ];
    const mayOpen = (each) => each.id !== BUILT_IN && roleIn(each.id) === "owner";
    const workspaceColumns = [
      [
        "Workspace",
        (each) => (mayOpen(each) ? link(workspaceLink(each.id), each.name) : each.name),
      ],
      ["", (each) => muted(standing(each))],
    ];
    const uninvited = empty(
      "You are in no workspace yet",
      "Ask an owner to invite the address that you signed in with.",
    );
    view.draw(
      "Settings",
      heading("Settings"),
      card(
        "Apps",
        caller.apps.length ? table(appColumns, caller.apps) : noApps(),
        operable.length > 0 && button("Register an app", () => addApp(operable)),
      ),
      ["operator", "person"].includes(caller.kind) &&
        card(
          "Workspaces",
          workspaces.length ? table(workspaceColumns, workspaces) : uninvited,
          caller.kind === "operator" && button("Make a workspace", addWorkspace),
        ),
    );
  });
}
