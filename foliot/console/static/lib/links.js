// The console's own addresses.

import {
  appPath,
  deliveryPath,
  jobPath,
  PREFIX,
  path,
  runPath,
  withQuery,
  workflowPath,
} from "./api.js";

export const HOME = `${PREFIX}/console`;
export const publicUrl = document.documentElement.dataset.publicUrl || location.origin;

export const pageLink = (name, query) => withQuery(`${HOME}/${name}`, query);
export const runLink = (appId, id, query) => withQuery(HOME + runPath({ appId, id }), query);
export const jobLink = (job) => HOME + jobPath(job);
export const appLink = (appId) => HOME + appPath(appId);
export const workspaceLink = (id) => HOME + path`/workspaces/${id}`;
export const deliveryLink = (appId, id) => HOME + deliveryPath(appId, id);
export const workflowLink = (appId, id, query) => withQuery(HOME + workflowPath(appId, id), query);

/** Notes something about this visit, for when Back leads to it again. */
export function keepPlace(place) {
  history.replaceState({ ...history.state, ...place }, "");
}

export function go(address) {
  keepPlace({ scrollY });
  history.pushState(null, "", address);
  dispatchEvent(new PopStateEvent("popstate"));
}
