// The start: bring data in, or go back to earlier surveys and datasets.

import { call, request } from "../api.js";
import { button, el, fill, hint, outlet, table } from "../dom.js";
import { count, localTime } from "../format.js";
import { chosenTargets } from "../tags.js";
import { readingForm, upload } from "./reading.js";
import { statusBadge } from "./survey.js";

const PAGE_SIZE = 10;

export async function homeView({ signal }) {
  const lists = await Promise.all([surveyList(signal), datasetList(signal)]);
  return [dropZone(), el("div", { className: "lists" }, lists)];
}

function dropZone() {
  const status = outlet();
  const remedy = el("div");

  function read(file) {
    if (!file) return;
    fill(remedy);
    status.run(`Reading ${file.name}…`, () =>
      upload(file).catch((error) => {
        fill(remedy, readingForm({ file, refusal: error }, status));
        throw new Error(`${file.name} was not read. ${error.message}`);
      }),
    );
    chooser.value = "";
  }
  const loadExample = () =>
    status.run("Generating the example…", async () => {
      const dataset = await call("datasets/example", { method: "POST" });
      chosenTargets.set(dataset.id, "wood_loss");
      location.hash = `#/datasets/${dataset.id}`;
    });

  const chooser = el("input", {
    type: "file",
    hidden: true,
    onchange: () => read(chooser.files[0]),
  });
  const zone = el(
    "div",
    { className: "drop" },
    el("h1", {}, "Drop a file of plant data here"),
    hint(
      "A historian export, logger file or spreadsheet: CSV or other text, xlsx, xls, Parquet or JSON.",
    ),
    el(
      "div",
      { className: "row" },
      button("Choose a file", () => chooser.click(), { className: "primary" }),
      button("Load the example", loadExample),
    ),
    chooser,
  );
  zone.ondragover = () => zone.classList.add("over");
  zone.ondragleave = () => zone.classList.remove("over");
  zone.ondrop = ({ dataTransfer }) => {
    zone.classList.remove("over");
    read(dataTransfer.files[0]);
  };
  return el("section", {}, zone, status.element, remedy);
}

const surveyList = (signal) =>
  list(signal, {
    path: "surveys",
    title: "Earlier surveys",
    empty: "None yet. A survey finds which tags drive a target, with what delay and gain.",
    name: (survey) => `the survey of ${survey.settings.target}`,
    columns: [
      [
        "Target",
        (survey) => el("a", { href: `#/surveys/${survey.id}` }, survey.settings.target),
        "tag",
      ],
      ["Data", (survey) => survey.dataset_name ?? "sent with the request", "tag"],
      ["Outcome", statusBadge],
      ["Submitted", (survey) => localTime(survey.created_at), "number"],
    ],
  });

const datasetList = (signal) =>
  list(signal, {
    path: "datasets",
    title: "Datasets",
    empty: "None yet. Files that you bring in are kept here.",
    name: (dataset) => `the dataset ${dataset.name}`,
    columns: [
      ["Name", (dataset) => el("a", { href: `#/datasets/${dataset.id}` }, dataset.name), "tag"],
      ["Rows", (dataset) => count(dataset.row_count), "number"],
      ["Added", (dataset) => localTime(dataset.created_at), "number"],
    ],
  });

async function list(signal, { path, title, empty, name, columns }) {
  const heading = el("h2", { tabIndex: -1 }, title);
  const [body, status] = [el("div"), outlet()];
  let [items, next] = [[], null];

  async function loadMore() {
    const query = new URLSearchParams({ page_size: PAGE_SIZE, ...(next && { page_token: next }) });
    const page = await call(`${path}?${query}`, { signal });
    [items, next] = [[...items, ...page.items], page.next_page_token];
    show();
  }
  async function remove(item) {
    if (!confirm(`Delete ${name(item)}? This cannot be undone.`)) return;
    await request(`${path}/${item.id}`, { method: "DELETE" });
    items = items.filter((other) => other !== item);
    show();
    heading.focus();
  }
  const deleteButton = (item) =>
    button("Delete", () => status.run("", () => remove(item)), {
      className: "link quiet",
      ariaLabel: `Delete ${name(item)}`,
    });
  const moreButton = button("Show older ones", () => status.run("", loadMore), {
    className: "link",
  });

  function show() {
    fill(
      body,
      items.length > 0
        ? table([...columns, ["", deleteButton, "number"]], items)
        : !next && hint(empty),
    );
    moreButton.hidden = !next;
  }
  await loadMore();
  return el("section", {}, heading, status.element, body, moreButton);
}
