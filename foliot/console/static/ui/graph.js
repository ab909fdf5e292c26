// A workflow's steps, left to right in the order that they depend on each other.

import { h } from "../lib/dom.js";
import { count } from "../lib/words.js";
import { oneLine } from "./parts.js";

const [NARROWEST, USUAL, WIDEST] = [132, 176, 240];
const HEIGHT = 52;
const GAP_X = 28;
const GAP_Y = 20;
const MARGIN = 16;
const TALLEST = 12;
const ARROW_KEYS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function layers(steps) {
  const unmet = new Map([...steps.values()].map((step) => [step.name, step.dependsOn.length]));
  const found = [];
  let layer = [...unmet.keys()].filter((name) => unmet.get(name) === 0 && !steps.get(name).undoes);
  while (layer.length) {
    found.push(layer);
    layer = layer
      .flatMap((name) => steps.get(name).dependents)
      .filter((name) => unmet.set(name, unmet.get(name) - 1).get(name) === 0);
  }
  return found;
}

/**
 * Each step sits level with its highest dependency if there is room, and above its undo.
 * A tall layer wraps.
 */
function cells(steps) {
  const places = new Map();
  let column = 0;
  for (const layer of layers(steps)) {
    const wish = (name) =>
      Math.min(TALLEST, ...steps.get(name).dependsOn.map((on) => places.get(on).row)) % TALLEST;
    let row = -1;
    for (const name of layer.toSorted((a, b) => wish(a) - wish(b))) {
      row = Math.max(row + 1, layer.length > TALLEST ? 0 : wish(name));
      if (row >= TALLEST) [row, column] = [0, column + 1];
      places.set(name, { row, column });
      const { undoneBy } = steps.get(name);
      if (undoneBy) places.set(undoneBy, { row: ++row, column });
    }
    column += 1;
  }
  return { places, columns: column };
}

/** Steps are as wide as lets them all be seen, within reason. Beyond that the graph scrolls. */
function layOut(steps) {
  const { places, columns } = cells(steps);
  const room = (document.querySelector("main > *")?.clientWidth ?? 0) - 2 * MARGIN - 2;
  const fitting = Math.floor((room + GAP_X) / columns) - GAP_X;
  const nodeWidth = fitting < NARROWEST ? USUAL : Math.min(WIDEST, fitting);
  for (const place of places.values()) {
    place.x = MARGIN + place.column * (nodeWidth + GAP_X);
    place.y = MARGIN + place.row * (HEIGHT + GAP_Y);
  }
  const edgesOf = (step) =>
    step.dependsOn.map((on) => edge(places.get(on), places.get(step.name), nodeWidth));
  const tieOf = ({ name }) =>
    `M${places.get(name).x + nodeWidth / 2} ${places.get(name).y}v-${GAP_Y}`;
  const extent = (axis) => Math.max(...[...places.values()].map((place) => place[axis])) + MARGIN;
  const all = [...steps.values()];
  return {
    places,
    nodeWidth,
    isCut: fitting < NARROWEST,
    edges: all.flatMap(edgesOf).join(""),
    ties: all
      .filter((step) => step.undoes)
      .map(tieOf)
      .join(""),
    width: extent("x") + nodeWidth,
    height: extent("y") + HEIGHT,
  };
}

function edge(from, to, nodeWidth) {
  const [x, y, endY] = [from.x + nodeWidth, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const bend = (rise) => `c${GAP_X / 2} 0 ${GAP_X / 2} ${rise} ${GAP_X} ${rise}`;
  if (to.x - x === GAP_X) return `M${x} ${y}${bend(endY - y)}`;
  // It passes other columns in the gap between two rows.
  const gapY = to.y - GAP_Y / 2;
  return `M${x} ${y}${bend(gapY - y)}H${to.x - GAP_X}${bend(endY - gapY)}`;
}

/** `describe(name)` gives `{tone, symbol, caption}`. The graph is one tab stop; arrows move in it. */
export function graph(steps, describe, selected, choose) {
  const layout = layOut(steps);
  const names = [...layout.places.keys()];
  const node = (name, place) => {
    const { x, y } = layout.places.get(name);
    const { tone, symbol, caption } = describe(name);
    const onkeydown = (event) => {
      const next =
        event.key in ARROW_KEYS &&
        event.currentTarget.parentNode.children[place + 1 + ARROW_KEYS[event.key]];
      if (next?.nodeName !== "BUTTON") return;
      event.preventDefault();
      next.focus();
      next.click();
    };
    const props = {
      type: "button",
      class: steps.get(name).undoes ? `${tone} undo` : tone,
      title: `${name}: ${caption}`,
      tabindex: name === selected ? 0 : -1,
      "aria-pressed": name === selected,
      style: {
        left: `${x}px`,
        top: `${y}px`,
        width: `${layout.nodeWidth}px`,
        height: `${HEIGHT}px`,
      },
      onclick: () => choose(name),
      onkeydown,
    };
    return h(
      "button.node",
      props,
      symbol,
      h("span", h("b", oneLine(name, 4)), h("small.line", caption)),
    );
  };
  const { width, height, edges, ties } = layout;
  const frame = h(
    "div.graph",
    { role: "group", "aria-label": "Step graph" },
    h(
      "div",
      { style: { width: `${width}px`, height: `${height}px` } },
      h(
        "svg.edges",
        { width, height, "aria-hidden": true },
        h("path", { d: edges }),
        h("path.ties", { d: ties }),
      ),
      names.map(node),
    ),
  );
  const hint = `${count(names.length, "step")}. Scroll sideways for the rest.`;
  return h("div.card", frame, layout.isCut && h("p.hint.muted.small", hint));
}

/** Scrolls the graph alone, and only if the chosen step is out of sight. */
export function revealChosenStep() {
  const frame = document.querySelector(".graph");
  const node = frame?.querySelector('[aria-pressed="true"]');
  if (!node) return;
  const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right)
    frame.scrollLeft += inner.left - outer.left - (outer.width - inner.width) / 2;
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    frame.scrollTop += inner.top - outer.top - (outer.height - HEIGHT) / 2;
}
