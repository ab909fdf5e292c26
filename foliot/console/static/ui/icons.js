import { h } from "../lib/dom.js";

const RING = "M8 1.75a6.25 6.25 0 1 0 0 12.5 6.25 6.25 0 0 0 0-12.5Z";

const PATHS = {
  tick: `${RING}M5.3 8.2l1.9 1.9 3.5-3.9`,
  cross: "M5.4 1.75h5.2l3.65 3.65v5.2l-3.65 3.65H5.4L1.75 10.6V5.4ZM6 6l4 4m0-4-4 4",
  play: `${RING}M6.7 5.7v4.6L10.4 8Z`,
  clock: `${RING}M8 4.8V8l2.2 1.4`,
  ring: RING,
  barred: `${RING}M3.7 12.3l8.6-8.6`,
  pause: `${RING}M6.4 5.8v4.4m3.2-4.4v4.4`,
  skip: "M3 4l4 4-4 4m5.5-8 4 4-4 4",
  retry: "M13.5 8a5.5 5.5 0 1 1-1.7-4l1.7 1.6m0-3.3v3.3h-3.3",
  warning: "M8 2 1.5 13.5h13ZM8 6.5v3m0 2v.1",
  list: "M5.5 4h8.5M5.5 8h8.5m-8.5 4h8.5M2.2 4h.1m-.1 4h.1m-.1 4h.1",
  layers: "M8 2 1.8 5.3 8 8.6l6.2-3.3ZM1.8 8.2 8 11.5l6.2-3.3M1.8 11 8 14.3l6.2-3.3",
  inbox: "M1.8 9 4 3h8l2.2 6v4H1.8Zm0 0h3.7l.9 1.7h3.2l.9-1.7h3.7",
  graph: "M1.5 6h4v4h-4Zm9-4h4v4h-4Zm0 8h4v4h-4Zm-5-2H8m2.5-4H8v8h2.5",
  sliders: "M2 4.5h6.5m3 0H14M2 11.5h2.5m3 0H14M10 2.5v4m-4 3v4",
  copy: "M5.5 5.5h8v8h-8Zm-3 5v-8h8",
  contrast: `${RING}M8 2v12m0-9.5h4.5M8 8h6m-6 3.5h4.5`,
  undo: "M5.5 2.5l-3 3 3 3m-3-3H10a3.75 3.75 0 0 1 0 7.5H6",
  person: "M8 2.2a2.7 2.7 0 1 0 0 5.4 2.7 2.7 0 0 0 0-5.4ZM2.8 13.8c.4-5.2 10-5.2 10.4 0",
  leave: "M6.5 2.5h-4v11h4M10.5 5l3 3-3 3m3-3H6",
};

export function icon(name) {
  return h(
    "svg.icon",
    { viewBox: "0 0 16 16", "aria-hidden": true },
    h("path", { d: PATHS[name] }),
  );
}
