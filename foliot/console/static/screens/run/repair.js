// A repair's dialog. The server says what it would cause, and is asked again before it is done.

import { request, runPath } from "../../lib/api.js";
import { interventions } from "../../lib/runs.js";
import { ask } from "../../ui/dialog.js";
import { reasonField } from "../../ui/fields.js";
import { planView } from "../../ui/plan.js";

const CHANGED = "The run has changed, so nothing was done. Read the new preview, and press again.";

/** A run that is under way has less to do each moment, which is no reason to ask again. */
function goesBeyond(now, seen) {
  const ahead = ({ plan }) => plan.filter((entry) => entry.action !== "skip");
  const known = new Map(ahead(seen).map((entry) => [entry.step, entry]));
  const warned = new Set(seen.warnings.map(({ code, step }) => `${code} ${step}`));
  return (
    now.changes !== seen.changes ||
    now.warnings.some(({ code, step }) => !warned.has(`${code} ${step}`)) ||
    ahead(now).some(
      ({ step, items }) => !known.has(step) || items > (known.get(step).items ?? Infinity),
    )
  );
}

/** `body(values)` gives the arguments, and `more(reply, sent)` what else to show of a dry run. */
export function repair(run, route, options) {
  const { fields = [], method = "POST", body = (values) => values, more, done } = options;
  const send = (sent) => request(method, `${runPath(run)}/${route}`, sent);
  ask({
    ...options,
    fields: [...fields.filter(Boolean), reasonField()],
    async preview({ reason: _, ...values }, { seen }) {
      // What is checked again, and then sent, is what the person saw.
      const sent = seen?.sent ?? (await body(values));
      const changes = (await interventions(run)).length;
      const reply = await send({ ...sent, dryRun: true });
      const { plan, warnings } = reply;
      const content = [more?.(reply, sent), planView(plan, warnings)];
      return { sent, changes, plan, warnings, content };
    },
    whatChanged: (now, seen) => goesBeyond(now, seen) && CHANGED,
    async submit({ reason }, { previewed: { sent } }) {
      await send({ ...sent, reason });
      return done;
    },
  });
}
