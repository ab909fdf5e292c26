// A workflow's steps, left to right in the order that they depend on each other.

import { h } from "../lib/dom.js";

const WIDTH = 176;
const HEIGHT = 52;
const GAP_X = 44;
const GAP_Y = 20;
const MARGIN = 24;
const TALLEST = 12;
const ARROW_KEYS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

function layers(steps) {
  const unmet = new Map([...steps.values()].map((step) => [step.name, step.dependsOn.length]));
  const found = [];
  let layer = [...unmet.keys()].filter((name) => unmet.get(name) === 0);
  while (layer.length) {
    found.push(layer);
    layer = layer
      .flatMap((name) => steps.get(name).dependents)
      .filter((name) => unmet.set(name, unmet.get(name) - 1).get(name) === 0);
  }
  return found;
}

/** Each step sits level with its highest dependency if there is room. A tall layer wraps. */
export function layOut(steps) {
  const places = new Map();
  let column = 0;
  for (const layer of layers(steps)) {
    const wish = (name) =>
      Math.min(TALLEST, ...steps.get(name).dependsOn.map((on) => places.get(on).row)) % TALLEST;
    let row = -1;
    for (const name of layer.toSorted((a, b) => wish(a) - wish(b))) {
      row = Math.max(row + 1, layer.length > TALLEST ? 0 : wish(name));
      if (row >= TALLEST) [row, column] = [0, column + 1];
      places.set(name, {
        row,
        x: MARGIN + column * (WIDTH + GAP_X),
        y: MARGIN + row * (HEIGHT + GAP_Y),
      });
    }
    column += 1;
  }
  const edgesOf = (step) => step.dependsOn.map((on) => edge(places.get(on), places.get(step.name)));
  const extent = (axis) => Math.max(...[...places.values()].map((place) => place[axis])) + MARGIN;
  const edges = [...steps.values()].flatMap(edgesOf).join("");
  return { places, edges, width: extent("x") + WIDTH, height: extent("y") + HEIGHT };
}

function edge(from, to) {
  const [x, y, endY] = [from.x + WIDTH, from.y + HEIGHT / 2, to.y + HEIGHT / 2];
  const bend = (rise) => `c${GAP_X / 2} 0 ${GAP_X / 2} ${rise} ${GAP_X} ${rise}`;
  if (to.x - x === GAP_X) return `M${x} ${y}${bend(endY - y)}`;
  // It passes other columns in the gap between two rows.
  const gapY = to.y - GAP_Y / 2;
  return `M${x} ${y}${bend(gapY - y)}H${to.x - GAP_X}${bend(endY - gapY)}`;
}

/** `describe(name)` gives `{tone, symbol, caption}`. The graph is one tab stop; arrows move in it. */
export function graph(layout, describe, selected, choose) {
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
      class: tone,
      title: `${name}: ${caption}`,
      tabindex: name === selected ? 0 : -1,
      "aria-pressed": name === selected,
      style: { left: `${x}px`, top: `${y}px`, width: `${WIDTH}px`, height: `${HEIGHT}px` },
      onclick: () => choose(name),
      onkeydown,
    };
    return h("button.node", props, symbol, h("span", h("b.line", name), h("small.line", caption)));
  };
  const { width, height, edges } = layout;
  return h(
    "div.graph",
    { role: "group", "aria-label": "Step graph" },
    h(
      "div",
      { style: { width: `${width}px`, height: `${height}px` } },
      h("svg.edges", { width, height, "aria-hidden": true }, h("path", { d: edges })),
      names.map(node),
    ),
  );
}

/** Scrolls the graph alone, and only if the chosen step is out of sight. */
export function revealChosenStep() {
  const frame = document.querySelector(".graph");
  const node = frame?.querySelector('[aria-pressed="true"]');
  if (!node) return;
  const [outer, inner] = [frame.getBoundingClientRect(), node.getBoundingClientRect()];
  if (inner.left < outer.left || inner.right > outer.right)
    frame.scrollLeft += inner.left - outer.left - (outer.width - WIDTH) / 2;
  if (inner.top < outer.top || inner.bottom > outer.bottom)
    frame.scrollTop += inner.top - outer.top - (outer.height - HEIGHT) / 2;
}
