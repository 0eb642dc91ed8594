// Pick a target, see what its survey would take, and start it.

import { call, pause } from "../api.js";
import { button, el, hint, notes, outlet } from "../dom.js";
import { counted, duration, roughly } from "../format.js";
import {
  field,
  input,
  isValid,
  marking,
  more,
  numeric,
  select,
  setChoices,
  values,
} from "../forms.js";
import { columnChoices, tagPicker, targetChoices, targetSelect } from "../tags.js";
import { trendPlot } from "./columns.js";
import { keepDataset } from "./reading.js";

// Stepping through the tags by keyboard must not start a request for each.
const SETTLE_MILLISECONDS = 200;
const INVITATION =
  "Choose the tag to explain, such as a quality, a loss or a lab result. " +
  "The survey finds which of the others drive it, and picks its settings from the data.";
const OPERATORS = [
  ["lt", "is below"],
  ["gt", "is above"],
  ["eq", "is"],
  ["ne", "is not"],
];
const KINDS = [
  ["", "automatic"],
  ["sensor", "sensor"],
  ["lab", "lab value"],
];

export async function surveyTab(dataset, signal) {
  const { items } = await call("datasets?page_size=30", { signal });
  const others = items.filter(
    (other) => other.id !== dataset.id && other.time_column && dataset.time_column,
  );
  const source = select("target_dataset_id", [
    ["", "this dataset"],
    ...others.map(({ id, name }) => [id, name]),
  ]);
  const targetData = () => others.find(({ id }) => id === source.value) ?? dataset;
  const target = targetSelect(dataset);
  const inputs = tagPicker(dataset.tags.map(({ name }) => name));
  const [trend, estimate] = [outlet("target-trend"), outlet("estimate")];
  const asked = () => ({ json: surveyRequest(dataset, values(form), inputs.unticked()) });

  function showTarget() {
    inputs.setTarget(target.value);
    trend.run("", async (signal) => {
      if (!target.value) return hint(INVITATION);
      await pause(SETTLE_MILLISECONDS, signal);
      return trendPlot(targetData(), target.value, 260, signal);
    });
  }
  const showEstimate = () =>
    estimate.run(target.value && "Estimating…", async (signal) => {
      await pause(SETTLE_MILLISECONDS, signal);
      if (!form.checkValidity()) return null;
      return describe(
        await marking(form, call("surveys/estimate", { ...asked(), signal })),
        dataset,
      );
    });
  const start = () =>
    isValid(form) &&
    estimate.run("Starting…", async () => {
      const survey = await marking(form, call("surveys", asked()));
      keepDataset();
      location.hash = `#/surveys/${survey.id}`;
    });

  target.onchange = showTarget;
  source.onchange = () => {
    setChoices(target, targetChoices(targetData()));
    showTarget();
  };
  const form = el(
    "form",
    { className: "sidebar", onchange: showEstimate },
    el(
      "div",
      {},
      field("Target", target),
      inputs.element,
      more("More options", others.length > 0 && labFields(source), optionFields(dataset)),
    ),
    el(
      "div",
      { className: "beside" },
      trend.element,
      estimate.element,
      button("Run the survey", start, { type: "submit", className: "primary" }),
    ),
  );
  showTarget();
  showEstimate();
  return form;
}

const labFields = (source) => [
  field("Target comes from", source),
  field(
    "Move its times by (s)",
    numeric("target_offset_seconds", { min: "", step: "any", placeholder: "0" }),
  ),
];

function optionFields(dataset) {
  return [
    field("Target is a", select("target_kind", KINDS)),
    field("Test part (%)", numeric("test_fraction", { max: 95, value: 50, required: true })),
    field("Longest delay (samples)", numeric("max_delay")),
    field("Inputs in a candidate", numeric("max_inputs", { min: 1 })),
    dataset.time_column && [
      field("From", input("start_time", { type: "datetime-local" })),
      field("To", input("stop_time", { type: "datetime-local" })),
      field("Average to a step (s)", numeric("sample_seconds", { step: "any", placeholder: "no" })),
    ],
    el(
      "div",
      { className: "condition" },
      field("Leave out rows where", select("column", columnChoices(dataset, "(keep all)"))),
      select("operator", OPERATORS, { ariaLabel: "Comparison" }),
      input("limit", { placeholder: "value", ariaLabel: "Value" }),
    ),
  ];
}

function surveyRequest(
  dataset,
  { test_fraction, start_time, stop_time, column, operator, limit, ...options },
  unticked,
) {
  return {
    ...options,
    dataset_id: dataset.id,
    test_fraction: test_fraction / 100,
    exclude_inputs: unticked,
    time_range: start_time || stop_time ? { start_time, stop_time } : null,
    exclude_where: column ? [condition(dataset, column, operator, limit)] : [],
  };
}

function condition(dataset, column, operator, limit) {
  if (limit === undefined) throw new Error(`Give the value to compare ${column} with.`);
  if (!dataset.tags.some(({ name }) => name === column)) return { column, operator, text: limit };
  const value = Number(limit);
  if (!Number.isFinite(value))
    throw new Error(`${column} holds numbers, so compare it with one such as 12.5.`);
  return { column, operator, value };
}

function describe({ candidates, seconds, workers, settings, notes: sentences }, dataset) {
  const step = settings.sample_seconds ?? dataset.sample_seconds;
  const longest = step
    ? duration(settings.max_delay * step)
    : counted(settings.max_delay, "sample");
  return el(
    "div",
    { className: "panel", role: "status" },
    el("h2", {}, `This survey will take ${roughly(seconds)}`),
    el(
      "p",
      {},
      `It tries ${counted(settings.inputs.length, "tag")} at delays of up to ${longest}, `,
      `and scores up to ${counted(candidates, "candidate model")}.`,
    ),
    workers === 0 &&
      el("p", {}, "No worker is running, so it will wait in the queue until one starts."),
    notes(sentences),
  );
}
