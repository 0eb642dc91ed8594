// The first look at a dataset: how it was read, a profile of each column, and trends.

import { call } from "../api.js";
import { el, fill, hint, outlet, plot, table } from "../dom.js";
import { trendFigure } from "../figures.js";
import { count, digitsFor, number, percent, sentence } from "../format.js";
import { readingSection } from "./reading.js";

const MOST_ROWS = 200;
const FIRST_TRENDS = 2;

export async function trendPlot(dataset, column, height, signal) {
  const query = new URLSearchParams({ column, points: 4000 });
  const trend = await call(`datasets/${dataset.id}/trend?${query}`, { signal });
  return plot(column, trendFigure(trend, dataset.time_zone, height));
}

export function columnsTab(dataset) {
  const trends = el("div", { className: "trends" });
  const shown = new Map();
  zoomTogether(trends);

  function toggle(name) {
    if (shown.has(name)) {
      shown.get(name).element.remove();
      shown.delete(name);
      return;
    }
    const place = outlet();
    shown.set(name, place);
    trends.append(place.element);
    place.run(`Loading ${name}…`, (signal) => trendPlot(dataset, name, 190, signal));
  }
  for (const { name } of dataset.tags.slice(0, FIRST_TRENDS)) toggle(name);

  function nameCell({ name, kind }) {
    const box = el("input", {
      type: "checkbox",
      checked: shown.has(name),
      disabled: kind !== "number",
    });
    box.onchange = () => toggle(name);
    return el("label", { className: "tick" }, box, name);
  }
  const profiles = el("div");
  const filter = el("input", {
    type: "search",
    placeholder: "Find a tag",
    ariaLabel: "Find a tag",
  });
  filter.oninput = () =>
    fill(profiles, profileTable(dataset, filter.value.toLowerCase(), nameCell));
  filter.oninput();

  return el(
    "div",
    {},
    readingSection(dataset),
    el(
      "div",
      { className: "halves" },
      el(
        "section",
        {},
        el("div", { className: "row spread" }, el("h2", {}, "Columns"), filter),
        profiles,
      ),
      el(
        "section",
        { className: "beside" },
        el(
          "div",
          { className: "row spread" },
          el("h2", {}, "Trends"),
          hint("Tick a tag to see it. Drag to zoom; double-click to go back."),
        ),
        trends,
      ),
    ),
  );
}

function zoomTogether(trends) {
  let range = null;
  function follow(canvas) {
    if (range && String(canvas.layout.xaxis.range) !== String(range))
      Plotly.relayout(canvas, { "xaxis.range": [...range] });
  }
  trends.addEventListener("drawn", ({ target: canvas }) => {
    follow(canvas);
    canvas.on("plotly_relayout", () => {
      range = [...canvas.layout.xaxis.range];
      trends.querySelectorAll(".js-plotly-plot").forEach(follow);
    });
  });
}

function profileTable(dataset, wanted, nameCell) {
  const matches = dataset.columns.filter(({ name }) => name.toLowerCase().includes(wanted));
  if (matches.length === 0) return hint("No column has that in its name.");
  const readings = new Map(dataset.reading?.columns.map((column) => [column.name, column]));
  const statistic = (key) => (column) => number(column[key], digitsFor(column.min, column.max));
  const columns = [
    ["Name", nameCell, "tag"],
    ...(dataset.tags.some(({ unit }) => unit) ? [["Unit", (column) => column.unit]] : []),
    ["Lowest", statistic("min"), "number"],
    ["Mean", statistic("mean"), "number"],
    ["Highest", statistic("max"), "number"],
    ["Missing", (column) => percent(column.missing_share), "number"],
    ["Remarks", (column) => remarks(column, readings.get(column.name), dataset.row_count), "hint"],
  ];
  return [
    table(columns, matches.slice(0, MOST_ROWS)),
    matches.length > MOST_ROWS &&
      hint(`The first ${MOST_ROWS} of ${count(matches.length)}. Search to find the others.`),
  ];
}

function remarks(column, reading, rowCount) {
  if (column.kind !== "number") return column.kind === "time" ? "times" : "text";
  if (column.min === null) return "no values";
  if (column.min === column.max) return "constant";
  const frozen = column.longest_frozen_run;
  const unread = Object.entries({ ...reading?.status_words, ...reading?.missing_codes });
  return sentence([
    column.looks_held
      ? "held lab value"
      : frozen >= Math.max(20, rowCount / 100) && `frozen for ${count(frozen)} rows`,
    ...unread.map(([text, times]) => `${count(times)} × “${text}”`),
    reading?.bad_quality && `${count(reading.bad_quality)} of bad quality`,
    reading?.censored && `${count(reading.censored)} beyond a limit`,
  ]);
}
