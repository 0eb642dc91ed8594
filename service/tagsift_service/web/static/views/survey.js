// One survey: its progress while it runs, and then its report and downloads.

import { call, download, fileName, pause, request } from "../api.js";
import { busy, button, el, errorBox, fill, hint, outlet } from "../dom.js";
import { localTime, percent, roughly, sentence } from "../format.js";

const RETRY_MILLISECONDS = 2000;
const OUTCOMES = {
  related: "Related",
  no_relation: "No relation",
  too_little_data: "Too little data",
  succeeded: "Finished",
  queued: "Queued",
  running: "Running",
  failed: "Failed",
  canceled: "Canceled",
};
const STAGES = {
  static: "Scoring static models",
  dynamic: "Scoring dynamic models",
  verdict: "Working out the verdict",
};

export function statusBadge({ status, conclusion }) {
  const outcome = conclusion ?? status;
  return el("span", { className: `badge ${outcome}` }, OUTCOMES[outcome]);
}

export async function surveyView({ id, signal }) {
  const survey = await call(`surveys/${id}`, { signal });
  const view = el("div", { className: "survey" });
  follow(survey, view, signal).catch((error) => fill(view, heading(survey), errorBox(error)));
  return [view];
}

function heading({ settings, dataset_id, dataset_name, created_at }) {
  return el(
    "div",
    { className: "heading" },
    el("h1", {}, `Survey of ${settings.target}`),
    hint(
      dataset_id && [el("a", { href: `#/datasets/${dataset_id}/survey` }, dataset_name), " · "],
      localTime(created_at),
    ),
  );
}

async function follow(survey, view, signal) {
  const progress = progressPanel(survey.id);
  if (!survey.done) fill(view, heading(survey), progress.element);
  while (!survey.done) {
    progress.show(survey);
    survey = await poll(survey.id, progress, signal);
  }
  if (survey.status === "succeeded") {
    fill(view, heading(survey), busy("Loading the report…"));
    fill(view, await finished(survey, signal));
  } else {
    fill(view, heading(survey), unfinished(survey));
  }
}

// A survey outlives a restart of the server, so the page waits for that too.
async function poll(id, progress, signal) {
  for (;;) {
    try {
      return await call(`surveys/${id}?wait=0.5`, { signal });
    } catch (error) {
      if (!error.passing) throw error;
      progress.say("The server does not answer. The survey is kept; trying again…");
      await pause(RETRY_MILLISECONDS, signal);
    }
  }
}

function progressPanel(id) {
  const bar = el("progress", { max: 1, ariaLabel: "Progress" });
  const [text, status] = [el("p"), outlet()];
  const cancel = () =>
    status.run("", async () => void (await request(`surveys/${id}/cancel`, { method: "POST" })));
  return {
    element: el(
      "div",
      { className: "panel" },
      bar,
      el("div", { className: "row spread" }, text, button("Cancel", cancel)),
      hint("You can leave this page. The survey goes on, and is listed under earlier surveys."),
      status.element,
    ),
    say: (words) => fill(text, words),
    show({ status, stage, progress, seconds_left }) {
      bar.value = progress;
      const running = [
        STAGES[stage],
        percent(progress),
        seconds_left && `${roughly(seconds_left)} left`,
      ];
      this.say(status === "queued" ? "Waiting for a worker…" : sentence(running));
    },
  };
}

function unfinished({ status, error, dataset_id }) {
  return [
    status === "failed"
      ? errorBox(new Error(`The survey failed. ${error}`))
      : el("p", { className: "panel", role: "status" }, "The survey was canceled."),
    dataset_id &&
      el(
        "p",
        {},
        el("a", { href: `#/datasets/${dataset_id}/survey` }, "Set up another survey of this data"),
      ),
  ];
}

async function finished(survey, signal) {
  const path = `surveys/${survey.id}`;
  const [result, report] = await Promise.all([
    call(`${path}/result`, { signal }),
    request(`${path}/report`, { signal }).then((response) => response.text()),
  ]);
  // The sandbox gives the report an origin of its own, out of reach of the token.
  const frame = el("iframe", {
    title: "Survey report",
    sandbox: "allow-scripts allow-modals",
    srcdoc: report,
  });
  const status = outlet();
  const save = ([label, from, kind, extension, title = ""]) =>
    button(
      label,
      () => status.run("", () => download(from, fileName(kind, survey.settings.target, extension))),
      { title },
    );
  const tools = el(
    "div",
    { className: "row", role: "group", ariaLabel: "Downloads" },
    el("span", { className: "hint" }, "Download"),
    save(["Report", `${path}/report`, "report", "html"]),
    (await modelFiles(result.deployment_model_id, signal)).map(save),
    result.inputs?.length > 0 &&
      save(["Training set", `${path}/training-set`, "training_set", "csv"]),
    button("Print", () => frame.contentWindow.postMessage("print", "*"), { className: "link" }),
  );
  return [el("div", { className: "row spread" }, heading(survey), tools), status.element, frame];
}

// Only what the service has: the model may have been deleted, and only a linear one has gains.
async function modelFiles(id, signal) {
  const has = (form) =>
    request(`models/${id}/${form}`, { signal }).then(
      () => true,
      () => false,
    );
  if (!id || !(await has("definition"))) return [];
  const title = "The recommended model, refitted on all usable samples";
  return [
    ["Model (JSON)", `models/${id}/definition`, "model", "json", title],
    ["Model (Python)", `models/${id}/python`, "model", "py", title],
    ...((await has("gains")) ? [["Gains table", `models/${id}/gains`, "gains", "csv", title]] : []),
  ];
}
