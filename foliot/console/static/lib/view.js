// One visit to a screen: what it draws, and how it stays up to date until the person leaves.

import { ApiError, withQuery } from "./api.js";
import { checkCaller } from "./caller.js";
import { render } from "./dom.js";
import { go } from "./links.js";

const SLOW_MS = 6000;
const SLOW = new ApiError(0, "The server is slow to answer.");

/** Only `label` may be given several times. */
function presentQuery() {
  const given = new URLSearchParams(location.search);
  const label = given.has("label") && { label: given.getAll("label") };
  return { ...Object.fromEntries(given), ...label };
}

export class View {
  #root;
  #report;
  #isOpen = true;
  #isStale = false;
  #isAsked = false;
  #wake = () => {};
  /** When what is on the screen was read. */
  loadedAt = null;
  /** The present load follows something that the person did, and not just the passing of time. */
  wasAsked = false;

  /** `report` is given each load's error, or null. */
  constructor(root, report) {
    this.#root = root;
    this.#report = report;
    this.query = presentQuery();
    this.place = history.state ?? {};
  }

  draw(title, ...children) {
    if (!this.#isOpen) return;
    document.title = `${title} · Foliot`;
    render(this.#root, children);
  }

  /** Calls `load` now, and again `pause()` milliseconds after each time, one call at a time. */
  async keepFresh(load, pause = () => 4000) {
    while (this.#isOpen) {
      this.wasAsked = this.#isAsked;
      this.#isStale = this.#isAsked = false;
      const began = Date.now();
      const error = await this.#attempt(load);
      if (!this.#isOpen) return;
      if (!error && !this.loadedAt && this.place.scrollY) scrollTo(0, this.place.scrollY);
      if (!error) this.loadedAt = began;
      this.#report(error);
      // A screen of very many apps leaves the server at least half of its time.
      const rest = error?.isPassing ? 2000 : Math.max(pause(), Date.now() - began);
      if (!this.#isStale) await this.#rest(rest);
    }
  }

  async #attempt(load) {
    const timer = setTimeout(() => this.#isOpen && this.#report(SLOW), SLOW_MS);
    try {
      await checkCaller();
      if (this.#isOpen) await load();
      return null;
    } catch (error) {
      // Anything else is a fault in the console itself.
      if (!(error instanceof ApiError)) reportError(error);
      return error;
    } finally {
      clearTimeout(timer);
    }
  }

  #rest(milliseconds) {
    return new Promise((resolve) => {
      const timer = setTimeout(() => document.hidden || resolve(), milliseconds);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }

  refresh({ isAsked = true } = {}) {
    this.#isStale = true;
    this.#isAsked ||= isAsked;
    this.#wake();
  }

  /** Adds to the address as it is now, since these controls stay until the next visit draws. */
  filter(changes) {
    const [now, next] = [{}, changes].map((more) =>
      withQuery(location.pathname, { ...presentQuery(), ...more }),
    );
    if (next !== now) go(next);
  }

  /** Puts a choice in the address, with no reload and no entry in the history. */
  remember(changes) {
    if (!this.#isOpen) return;
    Object.assign(this.query, changes);
    history.replaceState(history.state, "", withQuery(location.pathname, this.query));
  }

  close() {
    this.#isOpen = false;
    this.#wake();
  }
}
