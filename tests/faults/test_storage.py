"""The disk fills, or an upload breaks off."""

import socket
from contextlib import contextmanager

import numpy as np
import psutil

from tests.service.harness import finished, problem, require, upload, wait_until
from tests.service.surveying import (
    library_outcome,
    outcome,
    plant_csv,
    row_count,
    submit,
    succeeded,
    transaction,
)

ROOM = 400_000  # bytes: enough for a survey's status, too few for a dataset or a result
NO_ROOM = """
CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql
AS 'BEGIN RAISE disk_full; END';
CREATE TRIGGER no_room BEFORE INSERT ON dataset_blocks EXECUTE FUNCTION no_room();
CREATE TRIGGER no_room BEFORE INSERT ON survey_documents EXECUTE FUNCTION no_room();
"""


@contextmanager
def full_disk(server):
    """On SQLite, no process may write far into a file. PostgreSQL raises its disk_full error."""
    url = server.database_url
    if url.startswith("postgresql"):
        execute(url, NO_ROOM)
        yield
        execute(url, "DROP FUNCTION no_room CASCADE")
        return
    size = require(getattr(psutil, "RLIMIT_FSIZE", None), "a way to limit another process's files")
    execute(url, "PRAGMA wal_checkpoint(TRUNCATE)")
    processes = [psutil.Process(server.pid), *server.children()]
    for process in processes:
        process.rlimit(size, (ROOM, psutil.RLIM_INFINITY))
    yield
    for process in processes:
        process.rlimit(size, (psutil.RLIM_INFINITY, psutil.RLIM_INFINITY))


def execute(url, statement):
    with transaction(url) as connection:
        connection.exec_driver_sql(statement)


def stored(url):
    tables = ("datasets", "dataset_blocks", "surveys", "survey_documents", "models")
    return {table: row_count(url, table) for table in tables}


def test_a_full_disk_stores_nothing_and_harms_nothing(start_server, database_url, gate):
    server = start_server(database_url=database_url, workers=1, log_level="ERROR")
    client = server.client
    earlier = submit(client)
    succeeded(client, earlier)
    gate.hold("merge/2")
    running = submit(client, "gated", keep=1000)
    gate.reached("merge/2")
    before = stored(database_url)
    digits = np.random.default_rng(0).integers(10, size=(50_000, 2))
    small_file_of_many_numbers = "a,b\n" + "".join(f"{a},{b}\n" for a, b in digits)

    with full_disk(server):
        gate.open()
        assert "disk is full" in finished(client, running)["error"]
        response = client.post("/v1/datasets", files={"file": small_file_of_many_numbers.encode()})
        assert "disk is full" in problem(response, 507)
        assert outcome(client, earlier) == library_outcome()
    assert stored(database_url) == before

    upload(client, small_file_of_many_numbers)
    assert outcome(client, submit(client)) == library_outcome()


def test_an_upload_that_breaks_off_stores_nothing(faulty_server):
    client, before = faulty_server.client, stored(faulty_server.database_url)
    whole = client.build_request("POST", "/v1/datasets", files={"file": plant_csv().encode()})
    headers = {**whole.headers, "Idempotency-Key": "broken", "X-Request-ID": "broken-upload"}
    head = "".join(f"{name}: {value}\r\n" for name, value in headers.items())
    with socket.create_connection(("127.0.0.1", faulty_server.port)) as connection:
        connection.sendall(f"POST /v1/datasets HTTP/1.1\r\n{head}\r\n".encode())
        connection.sendall(whole.read()[:50_000])

    wait_until(lambda: "broken-upload" in faulty_server.log, what="the end of the request")
    assert stored(faulty_server.database_url) == before
    files = {"file": plant_csv().encode()}
    again = client.post("/v1/datasets", files=files, headers={"Idempotency-Key": "broken"})
    assert (again.status_code, again.json()["row_count"]) == (201, 2000)
