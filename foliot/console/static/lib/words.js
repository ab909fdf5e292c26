// Numbers, times and names, as a person reads them.

const UNITS = [
  ["d", 86_400_000],
  ["h", 3_600_000],
  ["min", 60_000],
  ["s", 1000],
];
const MOMENT = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

export const number = (value) => value.toLocaleString("en");
export const count = (value, noun) => `${number(value)} ${noun}${value === 1 ? "" : "s"}`;
export const sum = (list, of) => list.reduce((total, each) => total + of(each), 0);
export const moment = (at) => MOMENT.format(new Date(at));
export const shortId = (id) => id.slice(-8);
export const clipped = (text, most) => (text.length > most ? `${text.slice(0, most)}…` : text);

export function label(code) {
  return code[0].toUpperCase() + code.slice(1).replaceAll("_", " ");
}

export function memberTitle(name) {
  return label(name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`));
}

/** Long keys often differ only at their end, so it is the middle that gives way. */
export function squeezed(text, most) {
  return text.length > most ? `${text.slice(0, most / 2)}…${text.slice(-most / 2)}` : text;
}

export const callName = ({ name, n }) => (n === 1 ? name : `${name} (${n})`);

export function duration(milliseconds) {
  if (milliseconds < 1000) return `${Math.max(0, Math.round(milliseconds))} ms`;
  if (milliseconds < 10_000) return `${(milliseconds / 1000).toFixed(1)} s`;
  const place = UNITS.findIndex(([, size]) => milliseconds >= size);
  const [[unit, size], smaller] = UNITS.slice(place);
  const rest = smaller && Math.floor((milliseconds % size) / smaller[1]);
  return `${Math.floor(milliseconds / size)} ${unit}${rest ? ` ${rest} ${smaller[0]}` : ""}`;
}

export const runTime = (start, end) =>
  duration((end ? Date.parse(end) : Date.now()) - Date.parse(start));

export function relative(at) {
  const ahead = Date.parse(at) - Date.now();
  const [unit, size] = UNITS.find(([, each]) => Math.abs(ahead) >= each) ?? [];
  if (!unit) return ahead > 0 ? "in a moment" : "just now";
  const amount = `${Math.round(Math.abs(ahead) / size)} ${unit}`;
  return ahead > 0 ? `in ${amount}` : `${amount} ago`;
}
