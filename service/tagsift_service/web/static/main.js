// Shows the view that the address names. A view takes the address's parts and a signal that
// aborts when the user leaves it, and gives its elements.

import { el, errorBox } from "./dom.js";
import { datasetView } from "./views/dataset.js";
import { homeView } from "./views/home.js";
import { surveyView } from "./views/survey.js";

const VIEWS = new Map([
  ["datasets", datasetView],
  ["surveys", surveyView],
]);
const main = document.querySelector("main");
let visit = new AbortController();

async function show() {
  visit.abort();
  visit = new AbortController();
  const { signal } = visit;
  const [kind, id, tab] = location.hash.split("/").slice(1).map(encodeURIComponent);
  const view = (id && VIEWS.get(kind)) || homeView;
  let content;
  try {
    content = await view({ id, tab, signal });
  } catch (error) {
    content = [errorBox(error), el("a", { href: "#/" }, "Back to data and surveys")];
  }
  if (signal.aborted) return;
  main.querySelectorAll(".plot").forEach(Plotly.purge);
  main.replaceChildren(...content);
  document.title = [main.querySelector("h1")?.textContent, "tagsift"].filter(Boolean).join(" · ");
  main.focus({ preventScroll: true });
  scrollTo(0, 0);
}

addEventListener("hashchange", show);
// A file that misses the drop zone would otherwise replace the page.
for (const type of ["dragover", "drop"]) addEventListener(type, (event) => event.preventDefault());
show();
