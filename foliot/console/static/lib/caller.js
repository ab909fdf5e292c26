// Who is signed in, their apps, and what they may do. The server decides; this only hides buttons.

import { get, getAll } from "./api.js";

export const ROLES = ["viewer", "operator", "owner"];
const TITLES = { operator: "Operator token", readonly: "Read-only token", key: "App key" };

export const caller = { kind: null, name: "", apps: [], workspaces: [] };

export async function identify(token) {
  caller.kind = token ? await kindOf(token) : "person";
  caller.name = TITLES[caller.kind];
  await reloadCaller();
}

async function kindOf(token) {
  try {
    await get("/workspaces", { limit: 1 });
    return "operator";
  } catch (error) {
    if (error.status !== 403) throw error;
    // A key of scope read sees what a read-only token does, in one app.
    return /^fol_(?!read_.{43}$)/.test(token) ? "key" : "readonly";
  }
}

export async function reloadCaller() {
  if (caller.kind === "person") {
    const me = await get("/me");
    caller.apps = await getAll("/me/apps");
    caller.name = me.name ?? me.email ?? "Signed in";
    caller.workspaces = me.workspaces;
  } else {
    caller.apps = (await get("/apps")).items;
    caller.workspaces = [];
  }
}

const appWith = (id) => caller.apps.find((app) => app.id === id);

export const appName = (id) => appWith(id)?.name ?? id;

export function roleIn(workspaceId) {
  if (caller.kind !== "person") return caller.kind === "readonly" ? "viewer" : "owner";
  return caller.workspaces.find((workspace) => workspace.id === workspaceId)?.role ?? "viewer";
}

export const roleWith = (appId) => roleIn(appWith(appId)?.workspaceId);
export const mayOperate = (appId) => roleWith(appId) !== "viewer";
export const mayOwn = (appId) => roleWith(appId) === "owner";
