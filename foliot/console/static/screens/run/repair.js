// A repair's dialog. The server says what it would cause, and is asked again before it is done.

import { ApiError, request, runPath } from "../../lib/api.js";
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
  const rehearse = async (sent) => {
    const changes = (await interventions(run)).length;
    return { changes, ...(await send({ ...sent, dryRun: true })) };
  };
  ask({
    ...options,
    fields: [...fields.filter(Boolean), reasonField()],
    async preview({ reason: _, ...values }) {
      const sent = await body(values);
      const seen = await rehearse(sent);
      return { sent, seen, content: [more?.(seen, sent), planView(seen.plan, seen.warnings)] };
    },
    async submit({ reason }, { previewed: { sent, seen } }) {
      const now = await rehearse(sent).catch((error) => {
        throw error.isUnanswered ? new Error(`Nothing was done. ${error.message}`) : error;
      });
      if (goesBeyond(now, seen)) throw new ApiError(409, CHANGED);
      await send({ ...sent, reason });
      return done;
    },
  });
}
