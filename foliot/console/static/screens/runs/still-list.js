// Runs that keep their places while they are refreshed. New ones wait until they are asked for.

import { get, nullIfMissing, runPath } from "../../lib/api.js";

const PAGE = 50;
const MOST_REREAD = 10;

export class StillList {
  runs = null;
  newest = null;
  cursor = null;
  wantsMore = false;
  #readAt = new Map();

  constructor(address, filter) {
    this.read = (cursor) => get(address, { ...filter, limit: PAGE, cursor });
  }

  get unseen() {
    const shown = new Set(this.runs.map((run) => run.id));
    // Older runs also move up into the first page as others stop matching; those are not news.
    const oldest = this.cursor ? this.runs.at(-1).createdAt : "";
    return this.newest.items.filter((run) => !shown.has(run.id) && run.createdAt > oldest).length;
  }

  showNewest() {
    this.runs = this.newest.items;
    this.cursor = this.newest.nextCursor;
  }

  async refresh() {
    this.newest = await this.read();
    if (!this.runs?.length) return this.showNewest();
    const fresh = new Map(this.newest.items.map((run) => [run.id, run]));
    await Promise.all(
      this.#dueForReading(fresh).map(async (run) => {
        this.#readAt.set(run.id, Date.now());
        fresh.set(
          run.id,
          (await get(runPath(run)).catch(nullIfMissing)) ?? { ...run, status: "purged" },
        );
      }),
    );
    this.runs = this.runs.map((run) => fresh.get(run.id) ?? run);
    if (this.wantsMore && this.cursor) await this.#extend();
  }

  /** A few of the rows that the first page no longer holds, in turn. */
  #dueForReading(fresh) {
    const lastRead = (run) => this.#readAt.get(run.id) ?? 0;
    return this.runs
      .filter((run) => !fresh.has(run.id) && run.status !== "completed" && run.status !== "purged")
      .toSorted((a, b) => lastRead(a) - lastRead(b))
      .slice(0, MOST_REREAD);
  }

  async #extend() {
    const page = await this.read(this.cursor);
    this.runs = [...this.runs, ...page.items];
    this.cursor = page.nextCursor;
    this.wantsMore = false;
  }
}
