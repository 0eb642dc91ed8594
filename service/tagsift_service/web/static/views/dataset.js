// One dataset, with a tab for each thing to do with it.

import { call } from "../api.js";
import { el, hint } from "../dom.js";
import { counted, duration, moment, sentence } from "../format.js";
import { columnsTab } from "./columns.js";
import { splitTab } from "./split.js";
import { surveyTab } from "./survey_form.js";

const TABS = [
  { path: "", label: "Check the data", show: columnsTab },
  { path: "survey", label: "Run a survey", show: surveyTab },
  { path: "split", label: "Split the rows", show: splitTab },
];

export async function datasetView({ id, tab, signal }) {
  const dataset = await call(`datasets/${id}`, { signal });
  dataset.tags = dataset.columns.filter(({ kind }) => kind === "number");
  const current = TABS.find(({ path }) => path === tab) ?? TABS[0];
  const links = TABS.map((each) =>
    el(
      "a",
      { href: `#/datasets/${id}/${each.path}`, ariaCurrent: each === current ? "page" : null },
      each.label,
    ),
  );
  return [
    el("div", { className: "heading" }, el("h1", {}, dataset.name), hint(extent(dataset))),
    el("nav", { className: "tabs", ariaLabel: "Dataset" }, links),
    await current.show(dataset, signal),
  ];
}

function extent({ row_count, tags, start_time, stop_time, time_zone, sample_seconds }) {
  return sentence([
    counted(row_count, "row"),
    counted(tags.length, "tag"),
    start_time ? `${moment(start_time)} to ${moment(stop_time)}` : "no times",
    time_zone,
    sample_seconds && `${duration(sample_seconds)} apart`,
  ]);
}
