// Numbers and times as an engineer writes them.

const ABSENT = "–";
const UNITS = [
  ["d", 86_400],
  ["h", 3_600],
  ["min", 60],
];

const written = (value, options) =>
  value.toLocaleString("en-US", { signDisplay: "negative", ...options }).replaceAll("-", "−");

export function number(value, digits = 4) {
  if (value === null) return ABSENT;
  const size = Math.abs(value);
  if (size >= 1e9 || (size > 0 && size < 1e-4)) {
    return written(value, {
      notation: "scientific",
      maximumSignificantDigits: digits,
    }).toLowerCase();
  }
  const wholeDigits = Math.floor(Math.log10(size)) + 1;
  return written(value, { maximumSignificantDigits: Math.max(digits, wholeDigits) });
}

// Enough digits to tell the ends of a range apart, also at 1,013.20 to 1,013.22.
export function digitsFor(low, high) {
  const ratio = Math.max(Math.abs(low), Math.abs(high)) / (high - low);
  return Number.isFinite(ratio) ? Math.min(12, Math.max(4, 2 + Math.ceil(Math.log10(ratio)))) : 6;
}

export const fixed = (value, places) =>
  value === null
    ? ABSENT
    : written(value, { minimumFractionDigits: places, maximumFractionDigits: places });

// Writes a column's values with the same decimals: those that give `usual` so many digits.
export function alike(usual, digits) {
  const magnitude = Math.floor(Math.log10(usual));
  const isPlain = magnitude > -5 && magnitude < 9;
  return (value) =>
    isPlain ? fixed(value, Math.max(0, digits - 1 - magnitude)) : number(value, digits);
}

export const count = (value) => written(value);
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (share) =>
  share > 0 && share < 0.01 ? "<1%" : `${Math.round(100 * share)}%`;
export const withUnit = (name, unit) => (unit ? `${name} (${unit})` : name);
export const sentence = (parts) => parts.filter(Boolean).join(" · ");

export function duration(seconds) {
  const fits = ([, size]) => seconds >= 2 * size || seconds === size;
  const [unit, size] = UNITS.find(fits) ?? ["s", 1];
  return `${number(seconds / size, 3)} ${unit}`;
}

export const roughly = (seconds) =>
  seconds < 1
    ? "under a second"
    : `about ${duration(seconds < 120 ? Math.round(seconds) : Math.round(seconds / 60) * 60)}`;

// A time of the record stays on the plant's clock, wherever the browser is.
export const plantTime = (iso) => iso.replace(/(Z|[+-]\d\d:\d\d)$/, "");
export const moment = (iso) => iso.slice(0, 16).replace("T", " ");

export const localTime = (iso) =>
  new Date(iso).toLocaleString("sv-SE", { dateStyle: "short", timeStyle: "short" }); // ISO order
