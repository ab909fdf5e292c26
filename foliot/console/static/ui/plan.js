// What the server says that a repair would cause.

import { h } from "../lib/dom.js";
import { count, number } from "../lib/words.js";
import { titled } from "./code.js";
import { muted, note, warning } from "./parts.js";

const MOST_SHOWN = 20;
const HEADINGS = { run: "Will run", may_run: "May run", skip: "Will not run" };

// The server's advice names an argument, where a dialog has a field.
const advised = (message) =>
  message.replace(/redrive or rewind with dropSignals/, "choose so under “Stored signals”");

/** For several runs, an entry or a warning has `runs`: how many it is about. */
export function planView(plan, warnings) {
  const line = ({ step, items, why, runs }) =>
    h(
      "li",
      h("b", step),
      items > 0 && `, ${count(items, "item")}`,
      runs && ` in ${count(runs, "run")}`,
      why && muted(` · ${why}`),
    );
  const group = ([action, heading]) => {
    const entries = plan.filter((entry) => entry.action === action);
    const rest = entries.length - MOST_SHOWN;
    return (
      entries.length > 0 &&
      titled(
        heading,
        h(
          "ul.plan",
          { "aria-label": heading },
          entries.slice(0, MOST_SHOWN).map(line),
          rest > 0 && h("li.muted", `and ${number(rest)} more`),
        ),
      )
    );
  };
  return [
    warnings.map(({ message, runs }) =>
      warning(runs && h("b", `In ${count(runs, "run")}: `), advised(message)),
    ),
    plan.every((entry) => entry.action === "skip") && note("No step will run because of this."),
    Object.entries(HEADINGS).map(group),
  ];
}
