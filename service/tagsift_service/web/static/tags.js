// Form controls that choose among a dataset's tags.

import { button, el } from "./dom.js";
import { count, withUnit } from "./format.js";
import { select } from "./forms.js";

// The target that was last chosen for each dataset, so that it is chosen only once.
export const chosenTargets = new Map();

export const targetChoices = (dataset) => [
  ["", "Choose a tag"],
  ...dataset.columns
    .filter(({ kind }) => kind === "number")
    .map(({ name, unit }) => [name, withUnit(name, unit)]),
];

export function targetSelect(dataset) {
  const control = select("target", targetChoices(dataset), { required: true });
  if (dataset.tags.some(({ name }) => name === chosenTargets.get(dataset.id)))
    control.value = chosenTargets.get(dataset.id);
  control.addEventListener("change", () => chosenTargets.set(dataset.id, control.value));
  return control;
}

export const columnChoices = (dataset, none) => [
  ["", none],
  ...dataset.columns.filter(({ kind }) => kind !== "time").map(({ name }) => [name, name]),
];

// A list of tags to tick, all ticked at first. The target is never among them.
export function tagPicker(names) {
  const rows = names.map((name) => {
    const box = el("input", { type: "checkbox", checked: true });
    return { name, box, label: el("label", {}, box, name) };
  });
  const tally = el("span", { className: "hint" });
  const filter = el("input", {
    type: "search",
    placeholder: "Find a tag",
    ariaLabel: "Find an input",
  });
  let target = null;
  const having = (checked) =>
    rows.filter((row) => row.name !== target && row.box.checked === checked).map((row) => row.name);

  function refresh() {
    const wanted = filter.value.toLowerCase();
    for (const { name, label } of rows)
      label.hidden = name === target || !name.toLowerCase().includes(wanted);
    tally.textContent = `(${count(having(true).length)} of ${count(names.length - names.includes(target))})`;
  }
  const tickShown = (checked) => () => {
    for (const { box, label } of rows) if (!label.hidden) box.checked = checked;
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const element = el(
    "fieldset",
    { className: "picker", onchange: refresh, oninput: refresh },
    el("legend", {}, "Inputs ", tally),
    el(
      "div",
      { className: "row" },
      filter,
      button("All", tickShown(true), { className: "link" }),
      button("None", tickShown(false), { className: "link" }),
    ),
    el(
      "div",
      { className: "choices" },
      rows.map((row) => row.label),
    ),
  );
  filter.onkeydown = (event) => void (event.key === "Enter" && event.preventDefault());
  refresh();
  return {
    element,
    ticked: () => having(true),
    unticked: () => having(false),
    setTarget(name) {
      target = name;
      refresh();
    },
  };
}
