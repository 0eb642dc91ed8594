// How a file was read, and the form that corrects it by sending the file again.

import { call, request } from "../api.js";
import { button, el, hint, notes, outlet } from "../dom.js";
import { sentence } from "../format.js";
import {
  field,
  input,
  isNamedIn,
  isValid,
  marking,
  more,
  numeric,
  select,
  values,
} from "../forms.js";

const SEPARATORS = {
  ",": "comma",
  ";": "semicolon",
  tab: "tab",
  space: "spaces",
  "|": "vertical bar",
};
const DECIMALS = { point: "point (1.5)", comma: "comma (1,5)" };
const DATE_ORDERS = { dmy: "day first (dmy)", mdy: "month first (mdy)", ymd: "year first (ymd)" };
const SHAPES = {
  wide: "a column per tag",
  long: "a row per tag and time",
  pairs: "a time column per tag",
};
const CONTAINERS = { text: "Text", workbook: "Workbook", parquet: "Parquet", json: "JSON" };
const ENCODINGS = { "utf-8": "UTF-8", "utf-16": "UTF-16", "windows-1252": "Windows-1252" };
const LISTS = new Set(["missing_codes", "good_quality", "text_columns", "number_columns"]);

// The file that was last read here, with its options, and whether anything was made from it.
let latest = {};

export async function upload(file, options = {}, replaces = null) {
  const body = new FormData();
  body.append("file", file);
  for (const [name, value] of Object.entries(options)) {
    const items = LISTS.has(name) ? value.split(";").map((item) => item.trim()) : [value];
    for (const item of items) body.append(name, item);
  }
  const dataset = await call("datasets", { body });
  // If the misread copy cannot go, it merely stays in the list.
  if (replaces) await request(`datasets/${replaces}`, { method: "DELETE" }).catch(() => {});
  latest = { id: dataset.id, file, options, replaces: dataset.id };
  location.hash = `#/datasets/${dataset.id}`;
}

// A dataset that has been surveyed outlives a correction, as its training set needs it.
export function keepDataset() {
  latest.replaces = null;
}

export function readingSection(dataset) {
  const { reading } = dataset;
  if (!reading) return notes(dataset.notes);
  const status = outlet();
  const known = latest.id === dataset.id ? latest : {};
  return el(
    "section",
    { className: "read" },
    el("p", {}, el("strong", {}, "How it was read: "), account(reading)),
    notes(dataset.notes),
    el(
      "details",
      {},
      el("summary", {}, "Correct how it was read"),
      readingForm({ ...known, reading }, status),
    ),
    status.element,
  );
}

function account(reading) {
  return sentence([
    CONTAINERS[reading.container] +
      (reading.encoding ? ` in ${ENCODINGS[reading.encoding] ?? reading.encoding}` : ""),
    reading.sheet && `sheet ${reading.sheet}`,
    reading.separator && `separated by ${SEPARATORS[reading.separator] ?? reading.separator}`,
    reading.container === "text" && `decimal ${reading.decimal}`,
    reading.header_line
      ? `names on line ${reading.header_line}`
      : reading.header_line === 0 && "no names",
    reading.units_line && `units on line ${reading.units_line}`,
    reading.shape !== "wide" && SHAPES[reading.shape],
    reading.time_column
      ? `times from ${[reading.time_column, reading.clock_column].filter(Boolean).join(" and ")}`
      : "no times",
    DATE_ORDERS[reading.date_order],
  ]);
}

export function readingForm({ file, options = {}, replaces, reading = {}, refusal }, status) {
  const chooser = el("input", { type: "file", required: true });
  const send = () =>
    isValid(form) &&
    status.run("Reading the file again…", () =>
      marking(form, upload(file ?? chooser.files[0], values(form), replaces)),
    );
  const fields = readingFields(reading);
  // After a refusal, only the fields that it names are in view.
  const first = fields.filter(({ control }) => !refusal || isNamedIn(refusal, control));
  const form = el(
    "form",
    { className: "reading" },
    hint("Whatever you leave on automatic is worked out from the file. Lines count from 1."),
    el("div", { className: "fields" }, !file && field("The same file", chooser), first),
    refusal &&
      more(
        "All reading options",
        fields.filter((each) => !first.includes(each)),
      ),
    button("Read again", send, { type: "submit", className: "primary" }),
  );
  for (const [name, value] of Object.entries(options)) form.elements[name].value = value;
  return form;
}

function readingFields(reading) {
  const automatic = (found) => (found ? `automatic: ${found}` : "automatic");
  const choice = (name, labels) =>
    select(name, [
      ["", automatic(labels[reading[name]] ?? reading[name])],
      ...Object.entries(labels),
    ]);
  const text = (name) => input(name, { placeholder: automatic(reading[name]) });
  const line = (name) => numeric(name, { placeholder: automatic(reading[name]) });
  const several = (name, example) => input(name, { placeholder: `such as ${example}` });
  return [
    field("Separator", choice("separator", SEPARATORS)),
    field("Decimal mark", choice("decimal", DECIMALS)),
    field("Encoding", choice("encoding", ENCODINGS)),
    field("Sheet", text("sheet")),
    field("Line with names (0: none)", line("header_line")),
    field("Line with units (0: none)", line("units_line")),
    field("First line of data", line("data_line")),
    field("Footer rows", line("footer_rows")),
    field("Time column", text("time_column")),
    field("Time-of-day column", text("clock_column")),
    field("Date order", choice("date_order", DATE_ORDERS)),
    field("Time format", text("time_format")),
    field("Time zone", input("time_zone", { placeholder: "such as Europe/Berlin" })),
    field(
      "Times",
      select("ignore_times", [
        ["", "use them"],
        ["true", "ignore them"],
      ]),
    ),
    field("Shape", choice("shape", SHAPES)),
    field("Tag column (long shape)", text("tag_column")),
    field("Value column (long shape)", text("value_column")),
    field("Quality column", text("quality_column")),
    field("Good quality values", several("good_quality", "Good; 192")),
    field("Align tags to a step (s)", numeric("align_seconds", { step: "any" })),
    field("Numbers that mean missing", several("missing_codes", "-9999; -200")),
    field(
      "Codes such as −9999",
      select("keep_codes", [
        ["", "read as missing"],
        ["true", "keep as numbers"],
      ]),
    ),
    field(
      "Results such as <0.5",
      select("censored", [
        ["", "take the limit"],
        ["half", "take half the limit"],
        ["missing", "read as missing"],
      ]),
    ),
    field("Columns that are text", several("text_columns", "batch; grade")),
    field("Columns that are numbers", several("number_columns", "flow; level")),
  ];
}
