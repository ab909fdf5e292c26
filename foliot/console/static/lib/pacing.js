// Waiting, and not asking too much of the server at once.

const AT_ONCE = 6;

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Rejects if `promise` takes longer. */
export function within(milliseconds, promise) {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => reject(new Error("It took too long.")), milliseconds);
    Promise.resolve(promise)
      .then(resolve, reject)
      .finally(() => clearTimeout(timer));
  });
}

/** As `Promise.all` of `list.map(work)`, a few at a time. */
export async function inTurns(list, work) {
  const [results, left] = [[], list.entries()];
  const takeTurns = async () => {
    for (const [place, each] of left) results[place] = await work(each);
  };
  await Promise.all(Array.from({ length: AT_ONCE }, takeTurns));
  return results;
}
