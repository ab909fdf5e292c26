import { appPath, call, get, workflowPath } from "../../lib/api.js";
import { pretty } from "../../lib/json.js";
import { go, runLink } from "../../lib/links.js";
import { afresh, ask } from "../../ui/dialog.js";
import { jsonField, textField } from "../../ui/fields.js";

const BLANKS = new Map([
  ["string", ""],
  ["integer", 0],
  ["number", 0],
  ["boolean", false],
  ["array", []],
  ["object", {}],
]);

function blankParams({ required = [], properties = {} } = {}) {
  return Object.fromEntries(
    required.map((name) => [name, BLANKS.get(properties[name]?.type) ?? null]),
  );
}

/** A run is always of the latest version, whichever the page shows. */
export function startRun(appId, id) {
  afresh(get(workflowPath(appId, id)), ({ version, definition }) =>
    ask({
      title: "Start a run",
      verb: "Start run",
      intro: `Of ${id}, version ${version}, the latest.`,
      fields: [
        jsonField("params", "Parameters", {
          value: pretty(blankParams(definition.params_schema)),
          rows: 8,
        }),
        textField("idempotencyKey", "Idempotency key (optional)", {
          hint: "If a run has this key, that run opens instead.",
        }),
      ],
      isRepeatable: true,
      async submit({ params, idempotencyKey }, { key, isRepeat }) {
        const body = { workflow: id, params, idempotencyKey: idempotencyKey ?? key };
        const { status, reply: run } = await call("POST", `${appPath(appId)}/runs`, body);
        go(runLink(appId, run.id));
        if (status === 201) return `A run of version ${run.version} was started.`;
        return isRepeat && !idempotencyKey
          ? "The first try had started this run. No second one was started."
          : "This run already had that key, so no other was started.";
      },
    }),
  );
}
