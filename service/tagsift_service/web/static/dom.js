// Builds elements. Strings only ever become text nodes, so no name can turn into markup.

import { draw } from "./plots.js";

export function el(tag, properties = {}, ...children) {
  const element = document.createElement(tag);
  return fill(Object.assign(element, properties), ...children);
}

// Replaces an element's children. Lists are flattened, and what is falsy is left out.
export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return element;
}

export const hint = (...text) => el("p", { className: "hint" }, text);
export const busy = (text) => el("p", { className: "busy", role: "status" }, text);
export const errorBox = (error) => el("p", { className: "error", role: "alert" }, error.message);

export function notes(sentences) {
  const items = sentences.map((sentence) => el("li", {}, sentence));
  return items.length > 0 && el("ul", { className: "notes" }, items);
}

// A column is [heading, function from an item to its cell, class].
export function table(columns, items) {
  const heads = columns.map(([text, , className = ""]) => el("th", { className }, text));
  const cells = (item) =>
    columns.map(([, of, className = ""]) => el("td", { className }, of(item)));
  return el(
    "table",
    {},
    el("thead", {}, el("tr", {}, heads)),
    el(
      "tbody",
      {},
      items.map((item) => el("tr", {}, cells(item))),
    ),
  );
}

export function plot(caption, figure) {
  const canvas = el("div", { className: "plot", role: "img", ariaLabel: caption });
  canvas.style.height = `${figure.layout.height}px`;
  // Plotly needs the plot's width, which is known once it is on the page.
  const placed = new ResizeObserver(() => {
    if (!canvas.clientWidth) return;
    placed.disconnect();
    draw(canvas, figure).then(() => canvas.dispatchEvent(new Event("drawn", { bubbles: true })));
  });
  placed.observe(canvas);
  return el("figure", {}, el("figcaption", {}, caption), canvas);
}

// A part of the page that shows the outcome of its latest task, or why that failed.
export function outlet(className = "") {
  const element = el("div", { className });
  let latest = new AbortController();
  async function run(waiting, task) {
    latest.abort();
    const { signal } = (latest = new AbortController());
    element.querySelectorAll(".plot").forEach(Plotly.purge);
    fill(element, waiting && busy(waiting));
    const content = await task(signal).catch(errorBox);
    if (!signal.aborted) fill(element, content);
  }
  return { element, run };
}

// A button that ignores further presses until its action has ended. It keeps the focus meanwhile.
export function button(label, action, properties = {}) {
  const element = el("button", { type: "button", ...properties }, label);
  element.onclick = async (event) => {
    event.preventDefault();
    if (element.ariaDisabled) return;
    element.ariaDisabled = "true";
    try {
      await action();
    } finally {
      element.ariaDisabled = null;
    }
  };
  return element;
}
