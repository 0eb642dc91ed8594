// Form fields. Each is named as in the API, and one that is left empty is not sent.

import { el, fill } from "./dom.js";

export function field(label, control) {
  // The service's messages name fields as the API does.
  return el("label", { className: "field", title: control.name }, el("span", {}, label), control);
}

export const input = (name, properties = {}) =>
  el("input", { name, placeholder: "automatic", ...properties });
export const numeric = (name, properties = {}) =>
  input(name, { type: "number", min: 0, ...properties });

// A choice is [value, label].
export function select(name, choices, properties = {}) {
  return Object.assign(setChoices(el("select", { name }), choices), properties);
}

export function setChoices(control, choices) {
  return fill(
    control,
    choices.map(([value, label]) => el("option", { value }, label)),
  );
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

export const isNamedIn = (error, control) => error.message.split(/\W+/).includes(control.name);

// Marks the fields that a refusal names, and passes the refusal on.
export async function marking(form, answer) {
  const controls = [...form.querySelectorAll("details [name]")];
  for (const control of controls) control.ariaInvalid = null;
  try {
    return await answer;
  } catch (error) {
    // A name without an underscore may be an ordinary word of the message.
    for (const control of controls.filter(
      (each) => each.name.includes("_") && isNamedIn(error, each),
    )) {
      control.ariaInvalid = "true";
      control.closest("details").open = true;
    }
    throw error;
  }
}
