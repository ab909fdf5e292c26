// Finds out who is here, and shows them the console or the way in.

import { PREFIX, useCredential } from "./lib/api.js";
import { identify } from "./lib/caller.js";
import { hasClerk, loadClerk } from "./lib/clerk.js";
import { h } from "./lib/dom.js";
import { keepsDigits } from "./lib/json.js";
import { endSession, hasOidc, takeFailure } from "./lib/oidc.js";
import { within } from "./lib/pacing.js";
import { showSignIn } from "./screens/sign-in.js";
import { closeShell, openShell } from "./shell.js";
import { button, problem } from "./ui/parts.js";
import { applyTheme } from "./ui/theme.js";

// Two servers may share an origin, and must not be sent each other's token.
const TOKEN_KEY = `foliot.token${PREFIX}`;
const CLERK_PATIENCE_MS = 2000;
const root = document.getElementById("app");

const NOT_ACCEPTED =
  "The server does not know that token. From a name:token pair, give only the token.";
const EXPIRED = "Your token is no longer valid. It may have been rotated. Sign in again.";
const SESSION_REFUSED = "Your session has ended, or the server does not accept it. Sign in again.";
const TOO_OLD = "This browser would round large numbers in your data. Use a newer one.";

let hasTriedClerk = false;

function askToSignIn(message, { mayRetry } = {}) {
  closeShell();
  showSignIn(root, { message, mayRetry, hasTriedClerk, withToken, withClerk });
}

/** Throws if the server refuses. */
async function enter(token, { getToken, forget, expired }) {
  useCredential({ token: getToken });
  await identify(token);
  const leave = async (message) => {
    useCredential({ token: getToken });
    closeShell();
    // If this fails, they are still signed in, and must not be led to think otherwise.
    try {
      await forget();
    } catch (error) {
      return stall(`You are not signed out. ${error.message}`);
    }
    askToSignIn(message);
  };
  useCredential({ token: getToken, refused: () => leave(expired) });
  openShell(root, () => leave());
}

async function withToken(token, refusal = NOT_ACCEPTED) {
  const forget = () => sessionStorage.removeItem(TOKEN_KEY);
  try {
    await enter(token, { getToken: () => token, forget, expired: EXPIRED });
    sessionStorage.setItem(TOKEN_KEY, token);
  } catch (error) {
    if (error.status !== 401) throw error;
    forget();
    askToSignIn(refusal);
  }
}

async function withClerk(clerk) {
  hasTriedClerk = true;
  // Signing out fails while offline; the way in must show all the same.
  const forget = () => clerk.signOut(() => {}).catch(() => {});
  try {
    await enter(null, {
      getToken: () => clerk.session?.getToken(),
      forget,
      expired: SESSION_REFUSED,
    });
  } catch (error) {
    if (error.status !== 401) return askToSignIn(error.message, { mayRetry: true });
    await forget();
    askToSignIn(SESSION_REFUSED);
  }
}

/** False if the browser has no session. Scripts cannot see its cookie, so only asking tells. */
async function withCookie() {
  try {
    await enter(null, { forget: endSession, expired: SESSION_REFUSED });
    return true;
  } catch (error) {
    if (error.status !== 401) throw error;
    return false;
  }
}

function stall(message) {
  root.replaceChildren(
    h(
      "main.gate",
      problem(message),
      button("Try again", () => location.reload()),
    ),
  );
}

async function start() {
  if (!keepsDigits) return stall(TOO_OLD);
  const failure = takeFailure();
  const token = sessionStorage.getItem(TOKEN_KEY);
  if (token) return withToken(token, EXPIRED);
  if (hasOidc && (await withCookie())) return;
  // If Clerk is slow, the form goes on waiting for it, and takes a token meanwhile.
  const clerk = hasClerk && (await within(CLERK_PATIENCE_MS, loadClerk()).catch(() => null));
  return clerk?.isSignedIn ? withClerk(clerk) : askToSignIn(failure);
}

applyTheme();
start().catch((error) => askToSignIn(error.message, { mayRetry: true }));
