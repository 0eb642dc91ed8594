"""The survey routes, on a server with workers."""

import io
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from tagsift_service.surveys.schemas import SurveyRequest
from tests.service.harness import problem, upload
from tests.service.surveying import (
    get,
    library_outcome,
    outcome,
    plant,
    plant_csv,
    request,
    submit,
    succeeded,
)
from tests.shared_data import shared_file

PARTS = ["result", "candidates", "windows", "report", "training-set"]


@pytest.fixture(scope="module")
def dataset_id(client):
    return upload(client, plant_csv(), "line 3.csv")["id"]


@pytest.fixture(scope="module")
def survey_id(client, dataset_id):
    return succeeded(client, submit(client, dataset_id=dataset_id))["id"]


def test_an_inline_survey_equals_the_librarys(client):
    response = client.post("/v1/surveys", json=request())
    survey = response.json()
    assert response.status_code == 202
    assert response.headers["Location"] == f"/v1/surveys/{survey['id']}"
    assert survey["dataset_id"] is None
    assert outcome(client, survey["id"]) == library_outcome()


def test_a_finished_survey_echoes_its_settings(client, dataset_id, survey_id):
    response = client.get(f"/v1/surveys/{survey_id}")
    survey = response.json()
    assert "Retry-After" not in response.headers
    assert (survey["done"], survey["progress"], survey["error"]) == (True, 1, None)
    assert (survey["stage"], survey["seconds_left"]) == (None, None)
    assert (survey["dataset_id"], survey["dataset_name"]) == (dataset_id, "line 3.csv")
    assert survey["created_at"] <= survey["started_at"] <= survey["finished_at"]
    assert survey["conclusion"] == "related"
    assert survey["settings"]["inputs"] == plant().names
    assert survey["settings"]["window_sizes"]
    assert survey["settings"]["dynamic"]["delays"].keys() >= plant().delays.keys()


def test_every_model_id_leads_to_its_model(client, survey_id):
    result = get(client, survey_id, "result")
    assert {driver["name"] for driver in result["inputs"]} == plant().delays.keys()
    ids = {result[key] for key in ("model_id", "deployment_model_id", "baseline_model_id")}
    assert len(ids) == 3
    for model_id in ids:
        client.get(f"/v1/models/{model_id}").raise_for_status()
    for stage in ("static", "dynamic"):
        for candidate in get(client, survey_id, "candidates", stage=stage)["items"]:
            model = client.get(f"/v1/models/{candidate['model_id']}").json()
            assert [item["name"] for item in model["inputs"]] == candidate["inputs"]


def test_candidates_come_in_pages_best_first(client, survey_id):
    first = get(client, survey_id, "candidates", stage="static", page_size=3)
    token = first["next_page_token"]
    second = get(client, survey_id, "candidates", stage="static", page_token=token)
    assert [item["rank"] for item in first["items"] + second["items"]] == [1, 2, 3, 4, 5]
    assert second["next_page_token"] is None
    response = client.get(f"/v1/surveys/{survey_id}/candidates", params={"stage": "verdict"})
    assert "stage" in problem(response, 422)


def test_the_report_names_the_data(client, survey_id):
    response = client.get(f"/v1/surveys/{survey_id}/report")
    assert response.headers["content-type"] == "text/html; charset=utf-8"
    assert "line 3.csv" in response.text


def test_the_training_set_holds_the_delayed_inputs(client, survey_id):
    path = f"/v1/surveys/{survey_id}/training-set"
    csv = pl.read_csv(client.get(path).content)
    parquet = pl.read_parquet(io.BytesIO(client.get(path, params={"format": "parquet"}).content))
    assert csv.drop("time").equals(parquet.drop("time"))
    assert set(csv["split"]) == {"development", "test"}
    rows = (parquet["time"].to_numpy() - plant().to_table().times[0]) // np.timedelta64(60, "s")
    np.testing.assert_allclose(csv["y"], plant().output[rows], rtol=1e-6)
    for driver in get(client, survey_id, "result")["inputs"]:
        earlier = plant().inputs[rows - driver["delay"], plant().names.index(driver["name"])]
        np.testing.assert_allclose(csv[driver["name"]], earlier, rtol=1e-6)


def test_without_the_verdict_its_fields_are_null(client):
    survey_id = succeeded(client, submit(client, stages=["static"]))["id"]
    result = get(client, survey_id, "result")
    assert result["conclusion"] is result["inputs"] is result["model_id"] is None
    assert result["candidates_evaluated"]["static"] > 0
    assert get(client, survey_id, "candidates", stage="dynamic")["items"] == []
    assert "verdict" in problem(client.get(f"/v1/surveys/{survey_id}/training-set"), 409)
    client.get(f"/v1/surveys/{survey_id}/report").raise_for_status()


def test_the_target_may_come_from_a_dataset_of_its_own(client):
    frame = pl.read_csv(plant_csv().encode())
    process = upload(client, frame.drop("y").write_csv())["id"]
    lab = upload(client, frame.select("time", "y").gather_every(4).write_csv())["id"]
    survey = succeeded(client, submit(client, dataset_id=process, target_dataset_id=lab))
    assert survey["target_dataset_id"] == lab
    found = {driver["name"] for driver in get(client, survey["id"], "result")["inputs"]}
    assert found == plant().delays.keys()

    assert client.delete(f"/v1/datasets/{lab}").status_code == 204
    assert "deleted" in problem(client.get(f"/v1/surveys/{survey['id']}/training-set"), 409)


def test_deleting_a_survey_keeps_only_its_recommended_models(client):
    survey_id = succeeded(client, submit(client))["id"]
    result = get(client, survey_id, "result")
    candidate = get(client, survey_id, "candidates")["items"][0]
    assert client.post(f"/v1/surveys/{survey_id}/cancel").json()["status"] == "succeeded"

    assert client.delete(f"/v1/surveys/{survey_id}").status_code == 204
    for part in ["", *(f"/{part}" for part in PARTS)]:
        assert survey_id in problem(client.get(f"/v1/surveys/{survey_id}{part}"), 404)
    problem(client.post(f"/v1/surveys/{survey_id}/cancel"), 404)
    problem(client.delete(f"/v1/surveys/{survey_id}"), 404)
    problem(client.get(f"/v1/models/{candidate['model_id']}"), 404)
    client.get(f"/v1/models/{result['model_id']}").raise_for_status()


def test_a_repeated_key_gives_the_first_survey(client):
    def post(body):
        return client.post("/v1/surveys", json=body, headers={"Idempotency-Key": "night run"})

    with ThreadPoolExecutor(4) as threads:
        responses = list(threads.map(post, [request()] * 4))
    assert {response.status_code for response in responses} == {202}
    assert len({response.headers["Location"] for response in responses}) == 1
    assert "Idempotency-Key" in problem(post(request(keep=6)), 422)


def test_the_estimate_counts_the_candidates_and_stores_nothing(client, dataset_id, survey_id):
    before = client.get("/v1/surveys").json()["items"][0]["id"]
    estimate = client.post("/v1/surveys/estimate", json=request(dataset_id=dataset_id)).json()
    evaluated = sum(get(client, survey_id, "result")["candidates_evaluated"].values())
    assert evaluated <= estimate["candidates"]
    assert estimate["seconds"] > 0
    assert client.get("/v1/surveys").json()["items"][0]["id"] == before


def test_the_documented_example_finds_its_relation(sqlite_server):
    client, example = sqlite_server.client, SurveyRequest.model_json_schema()["examples"][0]
    survey = succeeded(client, client.post("/v1/surveys", json=example).json()["id"])
    drivers = get(client, survey["id"], "result")["inputs"]
    assert [(driver["name"], driver["delay"]) for driver in drivers] == [("speed", 2)]


def test_the_gas_furnace_gets_its_lag_with_default_settings(sqlite_server):
    client = sqlite_server.client
    dataset = upload(client, shared_file("series/gas_furnace.csv").read_bytes())
    gas, target = (column["name"] for column in dataset["columns"][-2:])
    response = client.post("/v1/surveys", json={"dataset_id": dataset["id"], "target": target})
    survey = succeeded(client, response.json()["id"])
    best = get(client, survey["id"], "candidates", stage="dynamic")["items"][0]
    assert best["inputs"] == [gas]
    assert best["delays"][0] <= 3 < best["delays"][0] + best["nb"]


def small_table(target):
    rows = [[float(row % 7), value] for row, value in enumerate(target)]
    return {"columns": ["x", "y"], "rows": rows, "texts": {"grade": ["A"] * len(rows)}}


@pytest.mark.parametrize("route", ["/v1/surveys", "/v1/surveys/estimate"])
@pytest.mark.parametrize(
    ("fields", "status", "named"),
    [
        ({"inputs": ["u77"]}, 422, "u77"),
        ({"table": small_table([1.0] * 300)}, 422, "'y'"),
        ({"table": small_table([1.0, 2.0, 3.0])}, 422, "sample"),
        ({"table": small_table(range(300)), "target": "grade"}, 422, "text"),
        ({"window_sizes": [1500]}, 422, "window_sizes"),
        ({"test_fraction": 1}, 422, "test_fraction"),
        ({"colour": "red"}, 422, "colour"),
        ({"table": None}, 422, "dataset_id"),
        ({"table": None, "dataset_id": "none"}, 404, "none"),
        ({"target_dataset_id": "none"}, 404, "none"),
    ],
)
def test_bad_input_is_refused_at_once(sqlite_server, route, fields, status, named):
    assert named in problem(sqlite_server.client.post(route, json=request() | fields), status)
