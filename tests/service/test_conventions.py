"""Idempotency keys, pages, health and metrics."""

import uuid
from concurrent.futures import ThreadPoolExecutor

import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.service.harness import problem, upload

CSV = "x,y\n1,2\n3,5\n4,4\n"


def keyed_upload(client, key, content=CSV, **fields):
    files, headers = {"file": ("a.csv", content)}, {"Idempotency-Key": key}
    return client.post("/v1/datasets", files=files, data=fields, headers=headers)


def test_repeats_at_once_make_one_resource(client):
    key = uuid.uuid4().hex
    with ThreadPoolExecutor(8) as pool:
        responses = list(pool.map(lambda _: keyed_upload(client, key, name=key), range(8)))
    assert {response.status_code for response in responses} == {201}
    assert len({response.text for response in responses}) == 1
    names = [dataset["name"] for dataset in client.get("/v1/datasets").json()["items"]]
    assert names.count(key) == 1


def test_a_key_holds_one_request_until_its_resource_is_deleted(client):
    key = uuid.uuid4().hex
    problem(keyed_upload(client, key, ""), 422)  # a refused request does not use the key up
    first = keyed_upload(client, key).json()
    assert "Idempotency-Key" in problem(keyed_upload(client, key, CSV + "9,9\n"), 422)
    assert "Idempotency-Key" in problem(keyed_upload(client, key, keep_codes=True), 422)
    client.delete(f"/v1/datasets/{first['id']}").raise_for_status()
    assert keyed_upload(client, key, CSV + "9,9\n").json()["row_count"] == 4


def test_pages_neither_skip_nor_repeat_while_the_list_changes(client):
    ids = [upload(client, CSV)["id"] for _ in range(6)][::-1]
    first = client.get("/v1/datasets", params={"page_size": 3}).json()
    assert [item["id"] for item in first["items"]] == ids[:3]
    client.delete(f"/v1/datasets/{ids[2]}").raise_for_status()
    upload(client, CSV), upload(client, CSV)
    query = {"page_size": 3, "page_token": first["next_page_token"]}
    assert [item["id"] for item in client.get("/v1/datasets", params=query).json()["items"]] == ids[
        3:
    ]


@pytest.mark.parametrize("query", ["page_token=what", "page_token=12", "page_size=0"])
def test_a_bad_page_is_named(sqlite_server, query):
    assert query.split("=")[0] in problem(sqlite_server.client.get(f"/v1/datasets?{query}"), 422)


def test_readiness_and_request_ids(client):
    first, second = client.get("/health/ready"), client.get("/health/ready")
    assert first.json()["status"] == "ok"
    assert client.head("/health/ready").is_success
    assert first.headers["x-request-id"] != second.headers["x-request-id"]


def test_metrics_count_by_operation_and_not_by_id(client):
    def counted():
        families = text_string_to_metric_families(client.get("/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == "tagsift_requests_total"
            and sample.labels == {"operation": "get_dataset", "status": "404"}
        )

    before = counted()
    client.get("/v1/datasets/one"), client.get("/v1/datasets/other")
    assert counted() == before + 2
