/** Wakes one loop that waits for something to change. */
export class Bell {
  #wake = () => {};

  readonly ring = (): void => this.#wake();

  /** Whether it rang in time. */
  wait(seconds = Infinity): Promise<boolean> {
    return new Promise((resolve) => {
      const timer = seconds < Infinity ? setTimeout(resolve, seconds * 1000, false) : undefined;
      this.#wake = () => {
        clearTimeout(timer);
        resolve(true);
      };
    });
  }
}

/** In seconds, on a clock that is never set. */
export const now = (): number => performance.now() / 1000;
