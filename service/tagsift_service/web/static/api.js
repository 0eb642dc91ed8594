// Calls to the service. A refusal becomes an Error with the problem's detail as its message.

import { el } from "./dom.js";
import { askForToken, token } from "./token.js";

const UNREACHABLE = "The server does not answer. Check that tagsift is running, then try again.";

export async function request(path, { method, json, body, signal } = {}) {
  const headers = token() ? { Authorization: `Bearer ${token()}` } : {};
  if (json) headers["Content-Type"] = "application/json";
  const response = await fetch(`v1/${path}`, {
    method: method ?? (json || body ? "POST" : "GET"),
    body: json ? JSON.stringify(json) : body,
    cache: "no-store",
    headers,
    signal,
  }).catch((error) => {
    throw signal?.aborted ? error : Object.assign(new Error(UNREACHABLE), { passing: true });
  });
  if (response.ok) return response;
  if (response.status === 401) {
    await askForToken();
    return request(path, { method, json, body, signal });
  }
  const problem = await response.json().catch(() => ({}));
  const message =
    problem.detail ?? `The server answered ${response.status} ${response.statusText}.`;
  throw Object.assign(new Error(message), { passing: response.status > 500 });
}

export const call = async (path, options) => (await request(path, options)).json();

export async function pause(milliseconds, signal) {
  await new Promise((resume) => setTimeout(resume, milliseconds));
  signal.throwIfAborted();
}

// A plain link could not send the token.
export async function download(path, name, options) {
  const href = URL.createObjectURL(await (await request(path, options)).blob());
  el("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

// Legal on Windows whatever the tag is called: "FIC/101:PV" gives report-FIC_101_PV.html.
export function fileName(kind, tag, extension) {
  const letters = [...tag.replace(/[^\p{L}\p{N}-]+/gu, "_")].slice(0, 50).join("");
  return `${[kind, letters.replace(/^_|_$/g, "")].filter(Boolean).join("-")}.${extension}`;
}
