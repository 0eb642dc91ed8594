import socket
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPResponse

import httpx
import psutil
import pytest
import sqlalchemy as sa

from tests.service.harness import Server, problem, upload, wait_until

MEBIBYTE = 2**20
CSV = "x,y\n" + "".join(f"{i % 7},{i * i % 11}\n" for i in range(30))
FORM = "multipart/form-data; boundary=b"
FORM_START = b'--b\r\nContent-Disposition: form-data; name="file"; filename="a.csv"\r\n\r\nx\n'


@pytest.fixture(scope="module")
def strict(tmp_path_factory):
    folder = tmp_path_factory.mktemp("strict")
    with Server(
        folder,
        workers=0,
        database_url=f"sqlite:///{folder / 'tagsift.db'}",
        max_upload_bytes=3 * MEBIBYTE,
        max_json_bytes=2 * MEBIBYTE,
        max_heavy_requests=1,
        heavy_wait_seconds=0.2,
        body_idle_seconds=3,
    ) as server:
        yield server


@contextmanager
def unfinished_post(server, path, media_type, start, length=None):
    """A connection on which only the start of a body has been sent."""
    framing = f"Content-Length: {length}" if length else "Transfer-Encoding: chunked"
    head = f"POST {path} HTTP/1.1\r\nHost: localhost\r\nContent-Type: {media_type}\r\n{framing}"
    body = start if length else b"%x\r\n%s\r\n" % (len(start), start)
    with socket.create_connection(("127.0.0.1", server.port), timeout=60) as connection:
        connection.sendall(f"{head}\r\n\r\n".encode() + body)
        yield connection


def answer(connection):
    response = HTTPResponse(connection)
    response.begin()
    return response.status, response.read().decode()


@pytest.mark.parametrize(
    ("path", "media_type", "start", "setting"),
    [
        ("/v1/datasets", FORM, FORM_START, "TAGSIFT_MAX_UPLOAD_BYTES"),
        ("/v1/splits", "application/json", b"[", "TAGSIFT_MAX_JSON_BYTES"),
    ],
    ids=["upload", "JSON"],
)
@pytest.mark.parametrize("declared", [True, False])
def test_a_large_body_is_refused_before_it_ends(strict, path, media_type, start, setting, declared):
    body, length = (start, 10**12) if declared else (start + b"1\n" * 2 * MEBIBYTE, None)
    with unfinished_post(strict, path, media_type, body, length) as connection:
        status, text = answer(connection)
    assert status == 413
    assert setting in text


def test_a_slow_sender_blocks_no_one_and_is_given_up(strict):
    with unfinished_post(strict, "/v1/datasets", FORM, FORM_START) as connection:
        assert upload(strict.client, CSV)["row_count"] == 30
        assert answer(connection)[0] == 408


def test_large_bodies_are_limited_together(strict):
    body = b" " * (3 * MEBIBYTE // 2)

    def status_of_another():
        headers = {"Content-Type": "application/json"}
        return strict.client.post("/v1/splits", content=body, headers=headers).status_code

    with unfinished_post(strict, "/v1/splits", "application/json", body[:MEBIBYTE]):
        wait_until(lambda: status_of_another() == 429)
    wait_until(lambda: status_of_another() == 400)


@pytest.mark.skipif(not psutil.LINUX, reason="limits the file size of another process")
def test_an_upload_with_no_room_to_land_says_so(strict):
    process, content = psutil.Process(strict.pid), "x\n" + "1\n" * MEBIBYTE
    usual = process.rlimit(psutil.RLIMIT_FSIZE)
    process.rlimit(psutil.RLIMIT_FSIZE, (3 * MEBIBYTE // 2, usual[1]))
    try:
        response = strict.client.post("/v1/datasets", files={"file": ("a.csv", content)})
    finally:
        process.rlimit(psutil.RLIMIT_FSIZE, usual)
    assert "disk is full" in problem(response, 507)


def clustering(server):
    return server.client.post("/v1/clusterings", json={"dataset_id": "none"})


@contextmanager
def stuck_upload(server, pool):
    """An upload that has the server's only slot, and waits for the database until the end."""

    def send():
        files = {"file": ("a.csv", CSV)}
        while (response := server.client.post("/v1/datasets", files=files)).status_code == 429:
            pass  # the probe below had the slot
        return response

    with closing(sqlite3.connect(sa.make_url(server.database_url).database, 60)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        response = pool.submit(send)
        wait_until(lambda: clustering(server).status_code == 429)
        yield response


def test_heavy_requests_take_turns_while_light_ones_pass(strict):
    with ThreadPoolExecutor() as pool, stuck_upload(strict, pool) as stuck:
        refused = clustering(strict)
        assert strict.client.get("/v1/datasets").is_success
    assert "TAGSIFT_MAX_HEAVY_REQUESTS" in problem(refused, 429)
    assert refused.headers["retry-after"]
    assert stuck.result().status_code == 201
    problem(clustering(strict), 404)


def test_a_request_that_does_not_end_cannot_hold_up_the_exit(start_server):
    server = start_server(workers=0, max_heavy_requests=1, heavy_wait_seconds=0.2)
    with ThreadPoolExecutor() as pool, stuck_upload(server, pool) as stuck:
        server.popen.terminate()
        assert server.popen.wait(30) == 0
        assert isinstance(stuck.exception(), httpx.TransportError)
