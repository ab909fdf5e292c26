// Questions about runs that several screens ask.

import { get, getAll, runPath } from "./api.js";
import { inTurns } from "./pacing.js";

// More would make the address too long for a server.
const IDS_AT_A_TIME = 50;

/** A Map by id. One that is missing was purged, or is out of reach. */
export async function runsWith(ids) {
  const parts = Map.groupBy(ids, (_, place) => Math.floor(place / IDS_AT_A_TIME)).values();
  const found = await inTurns([...parts], (part) => getAll("/runs", { id: part.join() }));
  return new Map(found.flat().map((run) => [run.id, run]));
}

export const freshRun = (run) => get(runPath(run));

/** What people, keys and other runs have done to it, oldest first. */
export const interventions = (run) => getAll(`${runPath(run)}/history`, { hasActor: true });
