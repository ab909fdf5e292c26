// Clerk's own scripts, from the host that the publishable key names.

import { h } from "./dom.js";

const { clerkKey, clerkOrigin } = document.documentElement.dataset;
let loading;

export const hasClerk = Boolean(clerkOrigin);

export function loadClerk() {
  loading ??= load();
  return loading;
}

async function load() {
  await script("/npm/@clerk/ui@1/dist/ui.browser.js");
  await script("/npm/@clerk/clerk-js@6/dist/clerk.browser.js", {
    "data-clerk-publishable-key": clerkKey,
  });
  await window.Clerk.load({ ui: { ClerkUI: window.__internal_ClerkUICtor } });
  return window.Clerk;
}

function script(address, attributes) {
  return new Promise((onload, onerror) => {
    const src = clerkOrigin + address;
    document.head.append(
      h("script", { crossorigin: "anonymous", ...attributes, src, onload, onerror }),
    );
  });
}
