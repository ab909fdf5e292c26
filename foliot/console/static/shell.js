// The frame around every screen, and which screen an address shows.

import { caller, reloadCaller } from "./lib/caller.js";
import { h, render } from "./lib/dom.js";
import { go, HOME, pageLink } from "./lib/links.js";
import { View } from "./lib/view.js";
import { showAttention } from "./screens/attention/page.js";
import { showDeliveries, showDelivery } from "./screens/deliveries.js";
import { showJob, showJobs } from "./screens/jobs.js";
import { showRun } from "./screens/run/page.js";
import { showRuns } from "./screens/runs/page.js";
import { showApp } from "./screens/settings/app.js";
import { showSettings } from "./screens/settings/page.js";
import { showWorkspace } from "./screens/settings/workspace.js";
import { showWorkflows } from "./screens/workflows/list.js";
import { showWorkflow } from "./screens/workflows/page.js";
import { icon } from "./ui/icons.js";
import { empty, iconButton, link, muted, problem } from "./ui/parts.js";
import { switchTheme } from "./ui/theme.js";

const CALLER_REFRESH_MS = 30_000;

const SECTIONS = [
  ["", "Needs attention", "warning"],
  ["runs", "Runs", "list"],
  ["jobs", "Bulk jobs", "layers"],
  ["deliveries", "Deliveries", "inbox"],
  ["workflows", "Workflows", "graph"],
  ["settings", "Settings", "sliders"],
];

// The address, where each * is handed to the screen; its section; the screen.
const SCREENS = [
  ["", "", showAttention],
  ["runs", "runs", showRuns],
  ["apps/*/runs/*", "runs", showRun],
  ["jobs", "jobs", showJobs],
  ["apps/*/bulk-jobs/*", "jobs", showJob],
  ["deliveries", "deliveries", showDeliveries],
  ["apps/*/deliveries/*", "deliveries", showDelivery],
  ["workflows", "workflows", showWorkflows],
  ["apps/*/workflows/*", "workflows", showWorkflow],
  ["settings", "settings", showSettings],
  ["apps/*", "settings", showApp],
  ["workspaces/*", "settings", showWorkspace],
];

let closing = new AbortController();

export function brand() {
  return h("div.brand", h("img", { src: `${HOME}/static/icon.svg`, alt: "" }), "Foliot");
}

function findScreen() {
  const address = location.pathname.slice(HOME.length + 1).replace(/\/$/, "");
  for (const [pattern, section, show] of SCREENS) {
    const found = address.match(`^${pattern.replaceAll("*", "([\\w.~-]+)")}$`);
    if (found) return { section, show: (view) => show(view, ...found.slice(1)) };
  }
  const advice = link(pageLink(""), "Go to the home page");
  return { show: (view) => view.draw("Not found", empty("There is no such page", advice)) };
}

function followLink(event) {
  const anchor = event.target.closest(`a[href^="${HOME}/"]`);
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(anchor.href);
}

function closeDialogs() {
  for (const dialog of document.querySelectorAll("dialog")) dialog.close();
}

export function closeShell() {
  closing.abort();
  closeDialogs();
}

export function openShell(root, signOut) {
  closeShell();
  closing = new AbortController();
  const menu = h("nav.menu", { "aria-label": "Sections" });
  const banner = h("div.banner");
  const content = h("main", { tabindex: -1 });
  const account = h(
    "div.account",
    h("span.line", caller.name),
    iconButton("contrast", "Switch between light and dark", switchTheme),
    iconButton("leave", "Sign out", signOut),
  );
  const skip = h(
    "button.skip",
    { type: "button", onclick: () => content.focus() },
    "Skip to content",
  );
  root.replaceChildren(
    h("div.shell", h("aside", skip, brand(), menu, account), h("div.page", banner, content)),
  );
  let view;
  let shownPath;

  function report(error) {
    const isFinal = error && !error.isPassing && !view.hasDrawn;
    if (isFinal) {
      render(
        content,
        problem(
          error.message,
          " ",
          location.search && link(location.pathname, "Clear the filters"),
        ),
      );
    }
    const outlook = error?.isPassing && " Trying again; what you see may be out of date.";
    render(banner, error && !isFinal && problem(error.message, outlook));
  }

  function visit() {
    view?.close();
    closeDialogs();
    render(banner);
    const { section, show } = findScreen();
    const entry = ([name, title, symbol]) =>
      h(
        "a",
        { href: pageLink(name), "aria-current": name === section ? "page" : null },
        icon(symbol),
        title,
      );
    render(menu, SECTIONS.map(entry));
    if (shownPath !== location.pathname) {
      content.replaceChildren(muted("Loading…"));
      if (shownPath) content.focus();
      scrollTo(0, 0);
    }
    shownPath = location.pathname;
    view = new View(content, report);
    show(view);
  }

  const { signal } = closing;
  addEventListener("popstate", visit, { signal });
  addEventListener("click", followLink, { signal });
  addEventListener("changed", () => view.refresh(), { signal });
  document.addEventListener("visibilitychange", () => document.hidden || view.refresh(), {
    signal,
  });
  // New apps and changed roles. If this fails, the screen's own load says why.
  const timer = setInterval(
    () => document.hidden || reloadCaller().catch(() => {}),
    CALLER_REFRESH_MS,
  );
  signal.onabort = () => {
    clearInterval(timer);
    view.close();
  };
  visit();
}
