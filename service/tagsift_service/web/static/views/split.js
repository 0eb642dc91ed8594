// Split a dataset's rows, and show the sets, the clusters and the comparison of methods.

import { call, download, fileName } from "../api.js";
import { button, el, hint, notes, outlet, plot, table } from "../dom.js";
import { clustersFigure, scanFigure, setsFigure } from "../figures.js";
import { alike, count, counted, digitsFor, fixed, withUnit } from "../format.js";
import { field, isValid, marking, more, numeric, select, values } from "../forms.js";
import { columnChoices, tagPicker, targetSelect } from "../tags.js";
import { comparison, METHODS } from "./comparison.js";

const PLOT_POINTS = 2000;
const SCALINGS = [
  ["", "z-scores"],
  ["none", "none"],
  ["pca", "principal components"],
];

export function splitTab(dataset) {
  const target = targetSelect(dataset);
  const inputs = tagPicker(dataset.tags.map(({ name }) => name));
  const results = outlet();

  const start = () =>
    isValid(form) &&
    results.run("Splitting…", async (signal) => {
      if (inputs.ticked().length === 0) throw new Error("Tick at least one input.");
      const { test_fraction, validation_fraction, force_extremes, degree, ...options } =
        values(form);
      const asked = {
        ...options,
        dataset_id: dataset.id,
        inputs:
          inputs.unticked().length > 0
            ? inputs.ticked().filter((name) => name !== options.group)
            : null,
        test_fraction: test_fraction / 100,
        validation_fraction: validation_fraction / 100,
        force_extremes: Boolean(force_extremes),
      };
      const split = await marking(
        form,
        call("splits", { json: { ...asked, plot_points: PLOT_POINTS }, signal }),
      );
      return outcome(dataset, asked, degree, split);
    });

  target.onchange = () => inputs.setTarget(target.value);
  target.onchange();
  const form = el(
    "form",
    {},
    field("Target", target),
    inputs.element,
    field("Method", select("method", [["auto", "automatic"], ...Object.entries(METHODS)])),
    el(
      "div",
      { className: "fields" },
      field("Test (%)", numeric("test_fraction", { min: 1, max: 99, value: 30, required: true })),
      field(
        "Validation (%)",
        numeric("validation_fraction", { max: 98, value: 0, required: true }),
      ),
    ),
    more(
      "More options",
      field("Clusters", numeric("clusters", { min: 2 })),
      field("Keep together by", select("group", columnChoices(dataset, "nothing"))),
      field("Scaling", select("scaling", SCALINGS)),
      field(
        "Extremes of the inputs",
        select("force_extremes", [
          ["", "in any set"],
          ["true", "in calibration"],
        ]),
      ),
      field("Seed", numeric("seed", { placeholder: "0" })),
      field("Degree of the model", numeric("degree", { min: 1, max: 10, placeholder: "1" })),
    ),
    button("Split", start, { type: "submit", className: "primary" }),
  );
  results.run("", async () =>
    hint(
      "Divide the rows into a calibration set to fit a model on and a test set to judge it by. ",
      "Every method is then tried on this data, to show which suits it.",
    ),
  );
  return el("div", { className: "sidebar" }, form, results.element);
}

function outcome(dataset, asked, degree, split) {
  const units = new Map(dataset.tags.map(({ name, unit }) => [name, unit]));
  const [saving, clusters, compared] = [outlet(), outlet("contents"), outlet()];
  const { method, ...rules } = asked;
  const name = fileName("split", dataset.name.replace(/\.\w+$/, ""), "csv");
  const save = () => saving.run("", () => download("splits/table", name, { json: asked }));

  clusters.run("Clustering…", async (signal) => {
    const { test_fraction, validation_fraction, force_extremes, group, ...options } = rules;
    const json = { ...options, inputs: split.inputs, plot_points: PLOT_POINTS };
    const own = split.clustering && { ...split.clustering, points: split.points };
    return clusterPlots(own ?? (await call("clusterings", { json, signal })), units);
  });
  compared.run("Comparing the methods…", async (signal) =>
    comparison(
      await call("split-comparisons", { json: { ...rules, degree }, signal }),
      split.method,
      units,
    ),
  );

  return [
    el(
      "div",
      { className: "row spread" },
      el("h2", {}, `Split: ${METHODS[split.method]}`),
      button("Download the table with its split column", save),
    ),
    saving.element,
    setsTable(split, units),
    notes(split.notes),
    el(
      "div",
      { className: "thirds" },
      split.points && plot("The sets", setsFigure(split.points, units)),
      clusters.element,
    ),
    el("section", {}, el("h2", {}, "Comparison of methods"), compared.element),
  ];
}

function setsTable({ sets, target }, units) {
  const { minimum, maximum } = sets[0].target;
  const written = alike(Math.max(-minimum, maximum), digitsFor(minimum, maximum));
  const statistic = (key) => (set) => written(set.target?.[key] ?? null);
  return table(
    [
      ["Set", (set) => set.name],
      ["Rows", (set) => count(set.row_count), "number"],
      [`Lowest ${withUnit(target, units.get(target))}`, statistic("minimum"), "number"],
      ["Median", statistic("median"), "number"],
      ["Mean", statistic("mean"), "number"],
      ["Highest", statistic("maximum"), "number"],
      ["Standard deviation", statistic("std"), "number"],
    ],
    sets,
  );
}

function clusterPlots(clustering, units) {
  const { k, silhouette, has_structure, scan, points } = clustering;
  const caption = `${counted(k, "cluster")}, ${has_structure ? `silhouette ${fixed(silhouette, 2)}` : "but no real structure"}`;
  return [
    points?.clusters && plot(caption, clustersFigure(clustering, units)),
    scan.length > 1 && plot("Silhouette scan", scanFigure(clustering)),
  ];
}
