// The split methods side by side, with predicted against real for the one that is picked.

import { el, hint, notes, outlet, plot, table } from "../dom.js";
import { predictedFigure } from "../figures.js";
import { alike, counted, fixed, number } from "../format.js";

export const METHODS = {
  k_rank: "k-rank",
  y_rank: "y-rank",
  kennard_stone: "Kennard-Stone",
  spxy: "SPXY",
  duplex: "duplex",
  twinning: "twinning",
  random: "random",
  time: "time",
  blocks: "blocks",
};

export function comparison(answer, used, units) {
  const { methods, recommended, winner, target, repeats, cv_rmse } = answer;
  const unit = units.get(target);
  const ranked = methods.toSorted((a, b) => a.outside_rmse - b.outside_rmse);
  const first = ranked.find(({ method }) => method === used) ?? ranked[0];
  const error = alike(cv_rmse, 4);
  const picture = outlet();
  const pick = ({ method, predictions }) =>
    picture.run("", async () =>
      plot(
        `Predicted against real: test rows of ${METHODS[method]}`,
        predictedFigure(predictions, target, unit),
      ),
    );

  function nameCell(scores) {
    const radio = el("input", {
      type: "radio",
      name: "plotted",
      checked: scores === first,
      onchange: () => pick(scores),
    });
    return el(
      "label",
      { className: scores.method === recommended ? "tick strong" : "tick" },
      radio,
      METHODS[scores.method],
    );
  }
  pick(first);
  return [
    el(
      "p",
      {},
      el("strong", {}, `Recommended: ${METHODS[recommended]}. `),
      `Expect an error of about ${number(cv_rmse, 3)}${unit ? ` ${unit}` : ""} (RMSE, cross-validated on all rows). `,
      winner
        ? `On its own test rows, ${METHODS[winner]} wins in MAPE, RMSE and R² alike.`
        : "On their own test rows, the methods draw.",
    ),
    el(
      "div",
      { className: "compared" },
      el(
        "div",
        {},
        table(
          [
            ["Method", nameCell, "nowrap"],
            ["Outside RMSE", (each) => error(each.outside_rmse), "number"],
            ["Test RMSE", (each) => error(each.rmse), "number"],
            ["CV RMSE", (each) => error(each.cv_rmse), "number"],
            ["MAPE (%)", (each) => fixed(each.mape, 1), "number"],
            ["R²", (each) => fixed(each.r2, 3), "number"],
            [
              "Misses by 15%",
              (each) => ({ true: "yes", false: "no" })[each.disposable] ?? "–",
              "number",
            ],
          ],
          ranked,
        ),
        hint(
          "A method can look good by making itself an easy test. Outside RMSE is the fair ",
          `measure: the error on ${counted(repeats, "holdout")} that no method could choose. `,
          "CV is cross-validation within the calibration rows.",
        ),
      ),
      picture.element,
    ),
    notes(answer.notes),
  ];
}
