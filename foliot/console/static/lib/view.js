// One visit to a screen: what it draws, and how it stays up to date until the person leaves.

import { withQuery } from "./api.js";
import { render } from "./dom.js";
import { go } from "./links.js";

const presentQuery = () => Object.fromEntries(new URLSearchParams(location.search));

export class View {
  #root;
  #report;
  #isOpen = true;
  #isStale = false;
  #wake = () => {};
  hasDrawn = false;
  /** The present load follows something that the person did, and not just the passing of time. */
  wasAsked = false;

  /** `report` is given each load's error, or null. */
  constructor(root, report) {
    this.#root = root;
    this.#report = report;
    this.query = presentQuery();
  }

  draw(title, ...children) {
    if (!this.#isOpen) return;
    document.title = `${title} · Foliot`;
    render(this.#root, children);
    this.hasDrawn = true;
  }

  /** Calls `load` now, and again `pause()` milliseconds after each time, one call at a time. */
  async keepFresh(load, pause = () => 5000) {
    while (this.#isOpen) {
      this.wasAsked = this.#isStale;
      this.#isStale = false;
      const error = await load().then(
        () => null,
        (thrown) => thrown,
      );
      if (!this.#isOpen) return;
      this.#report(error);
      if (!this.#isStale) await this.#rest(error?.isPassing ? 2000 : pause());
    }
  }

  #rest(milliseconds) {
    return new Promise((resolve) => {
      const timer = setTimeout(() => document.hidden || resolve(), milliseconds);
      this.#wake = () => resolve(clearTimeout(timer));
    });
  }

  refresh() {
    this.#isStale = true;
    this.#wake();
  }

  /** Adds to the address as it is now, since these controls stay until the next visit draws. */
  filter(changes) {
    go(withQuery(location.pathname, { ...presentQuery(), ...changes }));
  }

  /** Puts a choice in the address, with no reload and no entry in the history. */
  remember(changes) {
    if (!this.#isOpen) return;
    Object.assign(this.query, changes);
    history.replaceState(null, "", withQuery(location.pathname, this.query));
  }

  close() {
    this.#isOpen = false;
    this.#wake();
  }
}
