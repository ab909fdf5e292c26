// The frame around every screen, and which screen an address shows.

import { explain } from "./lib/api.js";
import { caller } from "./lib/caller.js";
import { h, render } from "./lib/dom.js";
import { go, HOME, pageLink } from "./lib/links.js";
import { View } from "./lib/view.js";
import { moment } from "./lib/words.js";
import { showAttention } from "./screens/attention/page.js";
import { showDeliveries } from "./screens/deliveries/list.js";
import { showDelivery } from "./screens/deliveries/page.js";
import { showJobs } from "./screens/jobs/list.js";
import { showJob } from "./screens/jobs/page.js";
import { showRun } from "./screens/run/page.js";
import { showRuns } from "./screens/runs/page.js";
import { showApp } from "./screens/settings/app.js";
import { showSettings } from "./screens/settings/page.js";
import { showWorkspace } from "./screens/settings/workspace.js";
import { showWorkflows } from "./screens/workflows/list.js";
import { showWorkflow } from "./screens/workflows/page.js";
import { forgetActors } from "./ui/actor.js";
import { icon } from "./ui/icons.js";
import { empty, iconButton, link, muted, problem } from "./ui/parts.js";
import { switchTheme } from "./ui/theme.js";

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
  if (event.defaultPrevented) return;
  if (!anchor || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  go(anchor.href);
}

/** Whatever was cut short says the rest under the pointer. */
function offerWholeText(event) {
  const cut = event.target.closest(".line, .two-lines");
  if (cut && (cut.scrollWidth > cut.clientWidth || cut.scrollHeight > cut.clientHeight + 1)) {
    cut.title = cut.textContent;
  }
}

function closeDialogs(which = "dialog:not(.secret)") {
  for (const dialog of document.querySelectorAll(which)) dialog.close();
}

/** What to do about a screen that the server refuses. */
function wayOut({ status }, section) {
  if (status === 400) return link(location.pathname, "Clear the filters");
  const [name, title] = SECTIONS.find(([each]) => each === section);
  const cause = status === 404 && "It may have been deleted, or you may have lost access to it. ";
  return [cause, link(pageLink(name), `Go to ${title}`)];
}

export function closeShell() {
  closing.abort();
  closeDialogs("dialog");
  forgetActors();
}

export function openShell(root, signOut) {
  closeShell();
  // The browser would scroll before the screen has been read.
  history.scrollRestoration = "manual";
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

  /** What the server refuses now is taken off the screen, with its buttons. */
  function report(error, section) {
    if (error && !error.isPassing) {
      closeDialogs();
      render(content, problem(explain(error), " ", wayOut(error, section)));
    }
    const age = view.loadedAt
      ? `what you see is from ${moment(view.loadedAt)}`
      : "what you see may be out of date";
    render(banner, error?.isPassing && problem(error.message, ` Still trying; ${age}.`));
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
      content.replaceChildren(h("p", muted("Loading…")));
      if (shownPath) content.focus();
      scrollTo(0, 0);
    }
    shownPath = location.pathname;
    view = new View(content, (error) => report(error, section));
    show(view);
  }

  const { signal } = closing;
  addEventListener("popstate", visit, { signal });
  addEventListener("click", followLink, { signal });
  addEventListener("mouseover", offerWholeText, { signal });
  addEventListener("learned", () => view.refresh({ isAsked: false }), { signal });
  addEventListener("changed", () => view.refresh(), { signal });
  document.addEventListener("visibilitychange", () => document.hidden || view.refresh(), {
    signal,
  });
  signal.onabort = () => view.close();
  visit();
}
