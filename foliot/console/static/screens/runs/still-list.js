// Runs that keep their places while they are refreshed. New ones wait until they are asked for.

import { get } from "../../lib/api.js";
import { runsWith } from "../../lib/runs.js";

const PAGE = 50;

export class StillList {
  runs = null;
  newest = null;
  cursor = null;
  #pages = 1;

  constructor(address, filter, wanted = 1) {
    this.wanted = wanted;
    this.read = (cursor) => get(address, { ...filter, limit: PAGE, cursor });
  }

  get hasMore() {
    return Boolean(this.cursor);
  }

  askForMore() {
    this.wanted = this.#pages + 1;
  }

  get unseen() {
    const shown = new Set(this.runs.map((run) => run.id));
    // Older runs also move up into the first page as others stop matching; those are not news.
    const oldest = this.cursor ? this.runs.at(-1).createdAt : "";
    return this.newest.items.filter((run) => !shown.has(run.id) && run.createdAt > oldest).length;
  }

  /** The rows whose ids are in `kept` stay, even if they are no longer among the newest. */
  showNewest(kept) {
    const staying = this.runs.filter((run) => kept.has(run.id));
    [this.runs, this.wanted] = [staying, 1];
    this.#begin();
  }

  #begin() {
    this.#pages = 0;
    this.#add(this.newest);
  }

  #add({ items, nextCursor }) {
    const byId = new Map([...items, ...this.runs].map((run) => [run.id, run]));
    this.runs = [...byId.values()].sort(
      (a, b) => Date.parse(b.createdAt) - Date.parse(a.createdAt),
    );
    this.cursor = nextCursor;
    this.#pages += 1;
  }

  async refresh() {
    this.newest = await this.read();
    if (this.runs?.length) {
      await this.#reread();
    } else {
      this.runs = [];
      this.#begin();
    }
    while (this.#pages < this.wanted && this.cursor) this.#add(await this.read(this.cursor));
  }

  async #reread() {
    const onFirstPage = new Map(this.newest.items.map((run) => [run.id, run]));
    const others = this.runs.filter((run) => !onFirstPage.has(run.id) && run.status !== "purged");
    const reread = await runsWith(others.map((run) => run.id));
    for (const run of others)
      if (!reread.has(run.id)) reread.set(run.id, { ...run, status: "purged" });
    this.runs = this.runs.map((run) => onFirstPage.get(run.id) ?? reread.get(run.id) ?? run);
  }
}
