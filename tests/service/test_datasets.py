"""Datasets over HTTP, on each database."""

import gzip
import socket
import uuid

import numpy as np
import pytest
import sqlalchemy as sa

from tagsift_service.datasets.blocks import BLOCK_ROWS
from tests.service.harness import finished, problem, upload, wait_until
from tests.tables.reading import workbook

CSV = (
    "time;flow;grade;=cmd()\n"
    ";m³/h;;\n"
    "15.01.2024 10:01;0,30000000000000004;A;1\n"
    "15.01.2024 10:00;Bad Input;;2\n"
    "15.01.2024 10:02;-1e-300;B;3\n"
)


def post(client, content, headers=None, **fields):
    files = {"file": ("plant.csv", content)}
    return client.post("/v1/datasets", files=files, data=fields, headers=headers)


def rows(client, dataset, **query):
    return client.get(f"/v1/datasets/{dataset['id']}/rows", params=query).raise_for_status().json()


def stored_blocks(server):
    engine = sa.create_engine(server.database_url.replace("postgresql:", "postgresql+psycopg:"))
    with engine.connect() as connection:
        count = connection.scalar(sa.text("SELECT count(*) FROM dataset_blocks"))
    engine.dispose()
    return count


def test_upload_describe_read_list_and_delete(client):
    response = post(client, CSV.encode("cp1252"))
    dataset, address = response.json(), response.headers["Location"]
    assert response.status_code == 201
    assert (dataset["row_count"], dataset["time_column"], dataset["sample_seconds"]) == (
        3,
        "time",
        60,
    )
    assert [(c["name"], c["kind"], c["unit"], c["missing"]) for c in dataset["columns"]] == [
        ("time", "time", None, 0),
        ("flow", "number", "m³/h", 1),
        ("=cmd()", "number", None, 0),
        ("grade", "text", None, 1),
    ]
    assert dataset["reading"]["decimal"] == "comma"
    assert dataset["reading"]["columns"][0]["status_words"] == {"Bad Input": 1}
    assert rows(client, dataset) == {
        "columns": ["flow", "=cmd()"],
        "rows": [[0.1 + 0.2, 1], [None, 2], [-1e-300, 3]],
        "times": ["2024-01-15T10:01:00", "2024-01-15T10:00:00", "2024-01-15T10:02:00"],
    }
    assert rows(client, dataset, start=1, stop=9, texts=True)["texts"] == {"grade": [None, "B"]}
    assert rows(client, dataset, start=7)["rows"] == []
    assert client.get(address).json() == dataset
    assert client.get("/v1/datasets", params={"page_size": 1}).json()["items"] == [dataset]
    assert client.delete(address).status_code == 204
    for response in (client.get(address), client.get(f"{address}/rows"), client.delete(address)):
        assert dataset["id"] in problem(response, 404)


def test_any_range_of_rows_reads_back_exactly(client):
    values = np.random.default_rng(0).normal(size=2 * BLOCK_ROWS + 10).tolist()
    dataset = upload(client, "x,g\n" + "".join(f"{v!r},g{i}\n" for i, v in enumerate(values)))
    for start, stop in [(0, 3), (BLOCK_ROWS - 2, BLOCK_ROWS + 2), (5, len(values))]:
        table = rows(client, dataset, start=start, stop=stop, texts=True)
        assert table["rows"] == [[value] for value in values[start:stop]]
        assert table["texts"]["g"] == [f"g{i}" for i in range(start, stop)]


def test_options_override_the_reading(sqlite_server):
    client, text = sqlite_server.client, "time,x,n\n03/04/2024 10:00,1,007\n03/04/2024 10:01,-5,8\n"
    assert "date_order" in problem(post(client, text), 422)
    options = {"time_zone": "Europe/Berlin", "missing_codes": ["-5", "0"], "text_columns": ["n"]}
    dataset = upload(client, text, date_order="dmy", sheet="", **options)
    table = rows(client, dataset)
    assert (table["rows"], table["times"][0]) == ([[1], [None]], "2024-04-03T10:00:00+02:00")
    book = workbook(a=[["x"], [1]], b=[["y"], [2]])
    assert rows(client, upload(client, book, sheet="b"))["columns"] == ["y"]


@pytest.mark.parametrize(
    ("content", "fields", "cause"),
    [
        ("", {}, "empty"),
        (CSV, {"separater": ";"}, "separater"),
        (CSV, {"time_zone": "Mars/Olympus"}, "time_zone"),
        (CSV, {"time_column": "tme"}, "Did you mean 'time'"),
        (CSV, {"missing_codes": "nan"}, "missing_codes"),
    ],
)
def test_bad_uploads_name_their_cause(sqlite_server, content, fields, cause):
    assert cause in problem(post(sqlite_server.client, content, **fields), 422)


def test_an_idempotency_key_gives_the_first_dataset(client):
    key = {"Idempotency-Key": uuid.uuid4().hex}
    assert post(client, CSV, key).json() == post(client, CSV, key).raise_for_status().json()
    assert "Idempotency-Key" in problem(post(client, CSV + "\n", key), 422)
    assert "Idempotency-Key" in problem(post(client, CSV, key, decimal="comma"), 422)


def test_monthly_files_are_joined(client):
    months = ["time,a\n2024-01-31,1\n2024-02-01,2\n", "time,a\n2024-02-01,3\n2024-02-02,4\n"]
    ids = [upload(client, text)["id"] for text in months]
    joined = client.post("/v1/datasets/joins", json={"dataset_ids": ids}).raise_for_status().json()
    assert rows(client, joined)["rows"] == [[1], [3], [4]]
    assert "overlap" in joined["notes"][0]
    ids[1] = upload(client, "time,a\n2024-03-01T00:00Z,5\n")["id"]
    assert "time_zone" in problem(client.post("/v1/datasets/joins", json={"dataset_ids": ids}), 422)
    problem(client.post("/v1/datasets/joins", json={"dataset_ids": [ids[0], "gone"]}), 404)


def test_a_trend_is_in_time_order(sqlite_server):
    client = sqlite_server.client
    address = f"/v1/datasets/{upload(client, CSV)['id']}/trend"
    trend = client.get(address, params={"column": "flow"}).json()
    assert (trend["rows"], trend["values"][0], trend["unit"]) == ([1, 0, 2], None, "m³/h")
    assert "text" in problem(client.get(address, params={"column": "grade"}), 422)


def test_lab_results_from_their_own_file_are_aligned(sqlite_server):
    client, rng = sqlite_server.client, np.random.default_rng(0)
    times = np.datetime64("2024-01-15T00:00") + np.arange(4000)
    speed, other = np.repeat(rng.normal(size=(2, 800)), 5, axis=1)
    process = "time,speed,other\n" + "".join(map("{},{},{}\n".format, times, speed, other))
    sampled = np.arange(20, 3900, 13)
    results = 2 * speed[sampled - 7] + rng.normal(0, 0.05, len(sampled))
    lab = "time,y\n" + "".join(map("{},{}\n".format, times[sampled] + 45, results))
    request = {"dataset_id": upload(client, process)["id"], "target": "y", "stages": ["verdict"]}
    request |= {"target_dataset_id": upload(client, lab)["id"], "target_offset_seconds": -45 * 60}
    survey = finished(
        client, client.post("/v1/surveys", json=request).raise_for_status().json()["id"]
    )
    inputs = client.get(f"/v1/surveys/{survey['id']}/result").json()["inputs"]
    assert [(found["name"], found["delay"]) for found in inputs] == [("speed", 7)]


def test_what_fails_leaves_nothing_and_a_dataset_in_use_stays(start_server, database_url):
    server = start_server(database_url=database_url, workers=0, max_rows=50, max_upload_bytes=10**5)
    client = server.client
    assert "50 rows" in problem(post(client, "x\n" + "1\n" * 51), 422)
    assert "100,000 bytes" in problem(post(client, "x\n" + "1\n" * 10**5), 413)
    assert "unpacks" in problem(post(client, gzip.compress(b"x\n" + b"1\n" * 10**5)), 422)
    with socket.create_connection(("127.0.0.1", server.port)) as broken:
        broken.sendall(
            b"POST /v1/datasets HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Length: 9000\r\n"
            b"X-Request-ID: broken-off\r\nContent-Type: multipart/form-data; boundary=b\r\n\r\n"
            b'--b\r\nContent-Disposition: form-data; name="file"; filename="a"\r\n\r\nx\n1\n2\n'
        )
    wait_until(lambda: "broken-off" in server.log, 20)
    assert (client.get("/v1/datasets").json()["items"], stored_blocks(server)) == ([], 0)

    dataset_id = client.post("/v1/datasets/example").json()["id"]
    survey = client.post("/v1/surveys", json={"dataset_id": dataset_id, "target": "wood_loss"})
    assert "in use" in problem(client.delete(f"/v1/datasets/{dataset_id}"), 409)
    client.post(f"/v1/surveys/{survey.json()['id']}/cancel").raise_for_status()
    assert client.delete(f"/v1/datasets/{dataset_id}").status_code == 204
    assert stored_blocks(server) == 0


@pytest.mark.parametrize("row_count", [600_000, 3_000_000], ids=["database", "temporary file"])
def test_a_full_disk_stores_nothing_and_harms_nothing(start_server, row_count):
    """A limit on the size of the server's files makes its writes fail as on a full disk."""
    resource = pytest.importorskip("resource")
    server = start_server(workers=0)
    earlier = upload(server.client, CSV)
    blocks = stored_blocks(server)
    resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (4 * 2**20, resource.RLIM_INFINITY))
    assert "disk is full" in problem(post(server.client, "x\n" + "1\n" * row_count), 507)
    assert server.client.get("/v1/datasets").json()["items"] == [earlier]
    assert stored_blocks(server) == blocks
    assert rows(server.client, upload(server.client, CSV)) == rows(server.client, earlier)
