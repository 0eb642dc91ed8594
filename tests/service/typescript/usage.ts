// What a plant application writes against the generated types.
import type { components, paths } from "./tagsift";

type Schemas = components["schemas"];
type Submit = paths["/v1/surveys"]["post"];

export const request: Submit["requestBody"]["content"]["application/json"] = {
  target: "wood_loss",
  table: { columns: ["speed", "wood_loss"], rows: [[6.0, null]] },
};

// @ts-expect-error: a survey needs a target
export const incomplete: Schemas["SurveyRequest"] = { dataset_id: "id" };

// @ts-expect-error: there is no such method
export const mistyped: Schemas["SplitRequest"] = { method: "krank" };

export function gains(result: Schemas["StoredResult"]): number[] {
  return result.conclusion === "related" ? (result.inputs ?? []).map((input) => input.gain) : [];
}

export function reason(problem: Submit["responses"][422]["content"]["application/problem+json"]) {
  return problem.detail.toUpperCase();
}
