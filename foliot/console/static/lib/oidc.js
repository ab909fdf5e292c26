// Signing in by OpenID Connect. The server does the work, and keeps the session in a cookie.

import { request, withQuery } from "./api.js";
import { HOME } from "./links.js";

const { oidcHost, oidcOrigin } = document.documentElement.dataset;
const LONGEST_RETURN = 1000;

const FAILURES = new Map([
  ["stale", "That sign-in took too long, was used already, or began in another tab. Try again."],
  ["denied", "The sign-in was cancelled, or your provider does not let you use Foliot."],
  ["unreachable", "Foliot cannot use your sign-in provider just now. The server's log says why."],
  ["refused", "Foliot could not complete the sign-in with your provider. Its log says why."],
  [
    "unverified",
    "Your provider has not verified your email address, so no invitation can be matched to you. Ask its administrator.",
  ],
]);

export const hasOidc = Boolean(oidcHost);
export const oidcLabel = `Sign in with ${oidcHost}`;

/** Leaves the page, and comes back to the same screen. */
export function beginSignIn() {
  const here = location.pathname.slice(HOME.length + 1) + location.search;
  const returnTo = here.length <= LONGEST_RETURN ? here : null;
  location.assign(withQuery(`${oidcOrigin}${HOME}/oidc/sign-in`, { returnTo }));
}

export const endSession = () => request("POST", "/console/oidc/sign-out");

/** Why the server sent the browser back with no session, if it did. It is told once. */
export function takeFailure() {
  const cause = new URLSearchParams(location.search).get("signInFailed");
  if (cause) history.replaceState(null, "", location.pathname);
  return FAILURES.get(cause);
}
