// A list that is read a page at a time, as far as the person has asked.

import { get } from "./api.js";

export class Pages {
  #address;
  #query;
  #pages = [];

  constructor(address, query = {}, wanted = 1) {
    this.wanted = wanted;
    this.#address = address;
    this.#query = query;
  }

  get items() {
    return this.#pages.flatMap((page) => page.items);
  }

  get isRead() {
    return this.#pages.length > 0;
  }

  get hasMore() {
    return Boolean(this.#pages.at(-1)?.nextCursor);
  }

  askForMore() {
    this.wanted += 1;
  }

  reload() {
    return this.#readAfter([]);
  }

  /** For a list that changes only at its end. */
  catchUp() {
    return this.#readAfter(this.hasMore ? [...this.#pages] : this.#pages.slice(0, -1));
  }

  async #readAfter(pages) {
    while (pages.length < this.wanted && pages.at(-1)?.nextCursor !== null) {
      pages.push(await get(this.#address, { ...this.#query, cursor: pages.at(-1)?.nextCursor }));
    }
    this.#pages = pages;
  }
}
