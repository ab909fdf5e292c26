// Stretches of time as bars on one axis.

import { h } from "../lib/dom.js";
import { duration } from "../lib/words.js";
import { button, muted, oneLine } from "./parts.js";
import { statusIcon, toneOf } from "./status.js";

/** A span has `status`, `isWork`, `start`, and perhaps `due` and `end`, in milliseconds. */
export const spanLength = (span) => (span.end ?? Date.now()) - span.start;

export function trackColumn(spans) {
  const first = Math.min(...spans.map((span) => span.due ?? span.start));
  const length = Math.max(1, ...spans.map((span) => span.start + spanLength(span) - first));
  const share = (milliseconds) => `${(100 * milliseconds) / length}%`;
  const piece = (look, from, width) =>
    h("i", { class: look, style: { left: share(from - first), width: share(width) } });
  const bar = (span) =>
    h(
      "div.track",
      span.start > span.due && piece("queued", span.due, span.start - span.due),
      piece(
        `${toneOf(span.status)} ${span.isWork ? "worked" : "waited"}`,
        span.start,
        spanLength(span),
      ),
    );
  return [h("div.axis", h("span", "0"), h("span", duration(length))), bar, "wide-only"];
}

export function spanName({ status }, name, onclick, beside, ...below) {
  const said = status.replace("_", " ");
  const mark = { class: toneOf(status), role: "img", "aria-label": said, title: said };
  return h(
    "div.span-name",
    h("span.mark", mark, statusIcon(status)),
    h(
      "div",
      h("div.with-icon", button(oneLine(name), onclick, "link plain"), muted(beside)),
      below,
    ),
  );
}
