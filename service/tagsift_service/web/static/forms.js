// Form fields. Each is named as in the API, and one that is left empty is not sent.

import { button, el, fill } from "./dom.js";
import { count } from "./format.js";

export function field(label, control) {
  // The service's messages name fields as the API does.
  return el("label", { className: "field", title: control.name }, el("span", {}, label), control);
}

export const input = (name, properties = {}) => el("input", { name, placeholder: "automatic", ...properties });
export const numeric = (name, properties = {}) => input(name, { type: "number", min: 0, ...properties });

// A choice is [value, label].
export function select(name, choices, properties = {}) {
  return Object.assign(setChoices(el("select", { name }), choices), properties);
}

export function setChoices(control, choices) {
  return fill(control, choices.map(([value, label]) => el("option", { value }, label)));
}

export function more(summary, ...fields) {
  return el("details", {}, el("summary", {}, summary), el("div", { className: "fields" }, fields));
}

export function values(form) {
  const given = [...form.elements].filter(({ name, value }) => name && value !== "");
  const valueOf = (control) => (control.type === "number" ? control.valueAsNumber : control.value);
  return Object.fromEntries(given.map((control) => [control.name, valueOf(control)]));
}

// Shows the first field that the browser finds fault with, also inside a closed section.
export function isValid(form) {
  const section = form.querySelector("details :invalid")?.closest("details");
  if (section) section.open = true;
  return form.reportValidity();
}

// Marks the fields that a refusal names, and passes the refusal on.
export async function marking(form, answer) {
  const controls = [...form.elements].filter(({ name }) => name.includes("_") || form.matches(".reading"));
  for (const control of controls) control.ariaInvalid = null;
  try {
    return await answer;
  } catch (error) {
    const words = new Set(error.message.match(/\w+/g));
    for (const control of controls.filter(({ name }) => words.has(name))) {
      control.ariaInvalid = "true";
      const section = control.closest("details");
      if (section) section.open = true;
    }
    throw error;
  }
}

// A list of tags to tick, all ticked at first. The target is never among them.
export function tagPicker(names) {
  const rows = names.map((name) => {
    const box = el("input", { type: "checkbox", checked: true });
    return { name, box, label: el("label", {}, box, name) };
  });
  const tally = el("span", { className: "hint" });
  const filter = el("input", { type: "search", placeholder: "Find a tag", ariaLabel: "Find an input" });
  let target = null;
  const having = (checked) => rows.filter((row) => row.name !== target && row.box.checked === checked).map((row) => row.name);

  function refresh() {
    const wanted = filter.value.toLowerCase();
    for (const { name, label } of rows) label.hidden = name === target || !name.toLowerCase().includes(wanted);
    tally.textContent = `${count(having(true).length)} of ${count(names.length - names.includes(target))}`;
  }
  const tickShown = (checked) => () => {
    for (const { box, label } of rows) if (!label.hidden) box.checked = checked;
    element.dispatchEvent(new Event("change", { bubbles: true }));
  };
  const element = el("fieldset", { className: "picker", onchange: refresh, oninput: refresh },
    el("legend", {}, "Inputs ", tally),
    el("div", { className: "row" },
      filter,
      button("All", tickShown(true), { className: "link" }),
      button("None", tickShown(false), { className: "link" })),
    el("div", { className: "choices" }, rows.map((row) => row.label)));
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
