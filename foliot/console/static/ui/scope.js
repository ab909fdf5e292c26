// Some screens ask each app in turn, so they cover only so many at once.

import { caller } from "../lib/caller.js";
import { note } from "./parts.js";

const MOST_APPS = 30;

export function appsInView(view) {
  return view.query.app ? [view.query.app] : caller.apps.slice(0, MOST_APPS).map((app) => app.id);
}

export function leftOutNote(view) {
  const isCut = !view.query.app && caller.apps.length > MOST_APPS;
  return (
    isCut &&
    note(
      `This covers the first ${MOST_APPS} of ${caller.apps.length} apps. Choose an app to see another.`,
    )
  );
}
