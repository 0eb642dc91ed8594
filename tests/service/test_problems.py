import json

import pytest

from tests.service.harness import problem

JSON = {"Content-Type": "application/json"}
TABLE = {"columns": ["x", "y"], "rows": [[i % 7, i * i % 11] for i in range(30)]}
SPLIT = json.dumps({"table": TABLE, "target": "y", "method": "y_rank", "test_fraction": 0.25})


@pytest.mark.parametrize("number", ["NaN", "Infinity", "-Infinity", "1e999"])
@pytest.mark.parametrize(
    ("old", "new", "field"),
    [("0.25", "{}", "test_fraction"), ("[2, 4]", "[2, {}]", "rows[2][1]")],
)
def test_a_number_that_is_not_finite_is_named(sqlite_server, number, old, new, field):
    body = SPLIT.replace(old, new.format(number), 1)
    detail = problem(sqlite_server.client.post("/v1/splits", content=body, headers=JSON), 422)
    assert field in detail
    assert "NaN and infinity" in detail


@pytest.mark.parametrize(
    "body",
    [
        "{",
        SPLIT + "}",
        "[" * 100_000,
        b'{"target": "\xff"}',
        b'{"target": "\xed\xa0\x80"}',
        r'{"target": "\ud800"}',
        '{"target": "\0"}',
        SPLIT.encode("utf-16"),
        '{"seed": ' + "9" * 5000 + "}",
    ],
    ids=["cut", "trailing", "deep", "bytes", "raw surrogate", "surrogate", "NUL", "UTF-16", "long"],
)
def test_a_malformed_body_is_refused(sqlite_server, body):
    response = sqlite_server.client.post("/v1/splits", content=body, headers=JSON)
    assert "not valid JSON" in problem(response, 400)


@pytest.mark.parametrize("body", ["", "null", "[]", '"text"', "3"])
def test_a_body_that_is_no_object_is_refused(sqlite_server, body):
    response = sqlite_server.client.post("/v1/splits", content=body, headers=JSON)
    assert problem(response, 422).startswith("body: ")


def test_a_byte_order_mark_and_paired_surrogates_are_fine(sqlite_server):
    body = SPLIT.replace('"y"', json.dumps("\N{EVERGREEN TREE}")).encode("utf-8-sig")
    assert sqlite_server.client.post("/v1/splits", content=body, headers=JSON).is_success


def test_nul_is_refused_wherever_text_comes_in(client):
    body = {"table": TABLE | {"columns": ["x\0", "y"]}, "target": "y"}
    assert "table.columns[0]" in problem(client.post("/v1/surveys", json=body), 422)
    assert "NUL" in problem(client.get("/v1/datasets/a%00b"), 422)
    assert "NUL" in problem(client.get("/v1/datasets?page_token=%00"), 422)
    files = {"file": ("a.csv", "x\n1\n")}
    assert "NUL" in problem(client.post("/v1/datasets", files=files, data={"sheet": "\0"}), 422)


def test_unknown_fields_are_named(sqlite_server):
    client = sqlite_server.client
    body = json.loads(SPLIT) | {"tset_fraction": 0.2}
    assert problem(client.post("/v1/splits", json=body), 422) == "tset_fraction: unknown field."
    assert "page_sise" in problem(client.get("/v1/datasets?page_sise=3"), 422)
    files = {"file": ("a.csv", "x\n1\n")}
    assert "shete" in problem(client.post("/v1/datasets", files=files, data={"shete": "a"}), 422)


def test_checking_a_table_stops_at_its_first_bad_cell(sqlite_server):
    body = {"table": {"columns": ["x", "y"], "rows": [["Bad", "Bad"]] * 5000}, "target": "y"}
    detail = problem(sqlite_server.client.post("/v1/splits", json=body), 422)
    assert detail.startswith("table.rows[0][0]: ")
    assert detail.count("rows") == 1


def test_many_faults_give_a_short_answer(sqlite_server):
    body = {f"field_{number}": 0 for number in range(100)}
    assert problem(sqlite_server.client.post("/v1/splits", json=body), 422).endswith("95 more.")


def test_the_wrong_media_type_is_named(sqlite_server):
    client = sqlite_server.client
    assert "application/json" in problem(client.post("/v1/splits", content=SPLIT), 415)
    assert "multipart/form-data" in problem(client.post("/v1/datasets", json=TABLE), 415)


@pytest.mark.parametrize(
    ("media_type", "body"),
    [
        ("multipart/form-data", "x"),
        ("multipart/form-data; boundary=b", "no boundary in here"),
        ("multipart/form-data; boundary=b", "--b\r\nno header\r\n\r\nx\r\n--b--\r\n"),
        (
            "multipart/form-data; boundary=b",
            '--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\nx\n1\n2\n',
        ),
    ],
    ids=["no boundary", "no part", "bad header", "cut short"],
)
def test_a_malformed_upload_is_refused(sqlite_server, media_type, body):
    headers = {"Content-Type": media_type}
    response = sqlite_server.client.post("/v1/datasets", content=body, headers=headers)
    assert response.status_code in (400, 422)
    problem(response, response.status_code)


def test_an_unknown_route_or_method_is_a_problem(sqlite_server):
    assert "/v1/nothing" in problem(sqlite_server.client.get("/v1/nothing"), 404)
    response = sqlite_server.client.put("/v1/datasets")
    assert "PUT" in problem(response, 405)
    assert response.headers["allow"] == "GET, POST"
