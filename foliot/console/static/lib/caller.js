// Who is signed in, their apps, and what they may do. The server decides; this only hides buttons.

import { get, getAll } from "./api.js";

export const ROLES = ["viewer", "operator", "owner"];
const APPS_REFRESH_MS = 15_000;
const TITLES = { operator: "Operator token", readonly: "Read-only token", key: "App key" };

export const caller = { kind: null, name: "", apps: [], workspaces: [] };
let [appsById, appsByName, readAt] = [new Map(), new Map(), 0];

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
    caller.workspaces = caller.kind === "operator" ? await getAll("/workspaces") : [];
  }
  appsById = new Map(caller.apps.map((app) => [app.id, app]));
  appsByName = Map.groupBy(caller.apps, (app) => app.name);
  readAt = Date.now();
}

/** Comes before each load of a screen, so that a changed role shows in the next drawing. */
export async function checkCaller() {
  const hasMoved = async () =>
    JSON.stringify((await get("/me")).workspaces) !== JSON.stringify(caller.workspaces);
  const isOld = Date.now() - readAt > APPS_REFRESH_MS;
  if (isOld || (caller.kind === "person" && (await hasMoved()))) await reloadCaller();
}

const appWith = (id) => appsById.get(id);

export const workspaceName = (id) => caller.workspaces.find((each) => each.id === id)?.name;

/** Two workspaces may each have an app of one name, and may have one name themselves. */
export function appName(id) {
  const app = appWith(id);
  if (!app) return id;
  const homes = appsByName.get(app.name).map((each) => workspaceName(each.workspaceId));
  if (homes.length === 1) return app.name;
  const home = workspaceName(app.workspaceId);
  return `${app.name} (${home && homes.indexOf(home) === homes.lastIndexOf(home) ? home : id})`;
}

/** The one that the address names, or else all. */
export const appsIn = (view) =>
  view.query.app ? [view.query.app] : caller.apps.map((app) => app.id);

export function roleIn(workspaceId) {
  if (caller.kind !== "person") return caller.kind === "readonly" ? "viewer" : "owner";
  return caller.workspaces.find((workspace) => workspace.id === workspaceId)?.role ?? "viewer";
}

const roleWith = (appId) => roleIn(appWith(appId)?.workspaceId);
export const mayOperate = (appId) => roleWith(appId) !== "viewer";
export const mayOwn = (appId) => roleWith(appId) === "owner";
export const maySee = (appId) => appsById.has(appId);
