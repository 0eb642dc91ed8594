// The page's Plotly figures. Their text is plain, and plots.js keeps it so.

import { plantTime, withUnit } from "./format.js";

const LONGEST_NAME = 34;
const HOLE_STEPS = 10;
const MOST_DOTS = 3000;
const SETS = {
  calibration: { color: "--faint", symbol: "circle" },
  validation: { color: "--second", symbol: "square" },
  test: { color: "--accent", symbol: "diamond" },
};
const CLUSTER_COLORS = [
  "--accent",
  "--second",
  "--good",
  "#8e5bb5",
  "#c2475a",
  "#2aa3b8",
  "#8a6d3b",
  "--measured",
];
const CLUSTER_SYMBOLS = ["circle", "square", "triangle-up"];

function axis(name, unit) {
  const short =
    name.length > LONGEST_NAME ? `${name.slice(0, 5)}…${name.slice(6 - LONGEST_NAME)}` : name;
  return { title: { text: withUnit(short, unit) } };
}

export function trendFigure({ column, unit, rows, times, values }, zone, height) {
  const { x, y } = times ? brokenAtHoles(times, values) : { x: rows, y: values };
  const gaps = values.filter((value) => value === null).length;
  const look =
    gaps > values.length / 4
      ? { mode: "markers", marker: { color: "--accent", size: 3 } }
      : { mode: "lines", line: { color: "--accent", width: 1 } };
  const xaxis = { ...(times ? axis("Time", zone) : axis("Row")), range: [x[0], x.at(-1)] };
  // The caption has the full name where the axis has no room for it.
  return {
    data: [{ x, y, hoverinfo: "x+y", ...look }],
    layout: {
      height,
      xaxis,
      yaxis: axis(withUnit(column, unit).length > height / 9 ? "Value" : column, unit),
    },
  };
}

// A line across a stretch without rows would show values that were never measured.
function brokenAtHoles(times, values) {
  const steps = times.map((time, i) => Date.parse(time) - Date.parse(times[i - 1] ?? time));
  const longest = HOLE_STEPS * steps.toSorted((a, b) => a - b)[Math.floor(0.9 * steps.length)];
  return {
    x: times.map(plantTime).flatMap((time, i) => (steps[i] > longest ? [time, time] : [time])),
    y: values.flatMap((value, i) => (steps[i] > longest ? [null, value] : [value])),
  };
}

export function scanFigure({ scan, k }) {
  const curve = {
    x: scan.map((point) => point.k),
    y: scan.map((point) => point.silhouette),
    mode: "lines+markers",
    line: { color: "--faint", width: 1.5 },
    marker: {
      color: scan.map((point) => (point.k === k ? "--accent" : "--faint")),
      size: scan.map((point) => (point.k === k ? 11 : 6)),
      opacity: 1,
    },
    hoverinfo: "x+y",
  };
  const xaxis = { ...axis("Number of clusters"), dtick: Math.ceil(scan.length / 10) };
  return {
    data: [curve],
    layout: { height: 300, margin: { t: 30 }, xaxis, yaxis: axis("Mean silhouette") },
  };
}

export function setsFigure(points, units) {
  const groups = Object.entries(SETS).map(([name, marker]) => ({
    name,
    marker,
    has: (i) => points.sets[i] === name,
  }));
  return pointsFigure(points, units, groups, true);
}

export function clustersFigure({ points, k }, units) {
  const groups = Array.from({ length: k }, (_, label) => ({
    name: `cluster ${label}`,
    marker: {
      color: CLUSTER_COLORS[label % CLUSTER_COLORS.length],
      symbol: CLUSTER_SYMBOLS[Math.floor(label / CLUSTER_COLORS.length) % CLUSTER_SYMBOLS.length],
    },
    has: (i) => points.clusters[i] === label,
  }));
  return pointsFigure(points, units, groups, k <= 3);
}

function pointsFigure(points, units, groups, showlegend) {
  const data = groups.map(({ name, marker, has }) => {
    const own = (list) => list.filter((_, i) => has(i));
    return {
      name,
      ...dots(own(points.x), own(points.y), own(points.rows), marker, points.rows.length),
    };
  });
  const [xaxis, yaxis] = [points.x_label, points.y_label].map((name) =>
    axis(name, units.get(name)),
  );
  return { data, layout: { height: 300, margin: { t: 30 }, showlegend, xaxis, yaxis } };
}

export function predictedFigure(predictions, target, unit) {
  const step = Math.ceil(predictions.rows.length / MOST_DOTS);
  const some = (list) => list.filter((_, i) => i % step === 0);
  const [real, predicted, rows] = [predictions.real, predictions.predicted, predictions.rows].map(
    some,
  );
  const named = target.length > LONGEST_NAME - 10 ? "" : ` ${target}`;
  const ends = [Math.min(...real), Math.max(...real)];
  const perfect = {
    x: ends,
    y: ends,
    mode: "lines",
    line: { color: "--ink", width: 1, dash: "dot" },
    hoverinfo: "skip",
  };
  return {
    data: [
      { name: "test", ...dots(real, predicted, rows, { color: "--accent" }, rows.length) },
      perfect,
    ],
    layout: {
      height: 320,
      xaxis: axis(`Real${named}`, unit),
      yaxis: axis(`Predicted${named}`, unit),
    },
  };
}

function dots(x, y, rows, marker, total) {
  const look = total > 500 ? { size: 4, opacity: 0.6 } : { size: 7, opacity: 0.85 };
  return {
    x,
    y,
    text: rows.map((row) => `row ${row}`),
    mode: "markers",
    marker: { ...marker, ...look },
  };
}
