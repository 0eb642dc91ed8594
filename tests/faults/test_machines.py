"""An API without workers, and worker services that share only its database."""

import signal
import time

import pytest

from tests.faults.gate import signal_all
from tests.service.harness import problem, wait_until
from tests.service.surveying import get, library_outcome, outcome, request, row_count, submit


def family(process):
    return {child.pid for child in process.children()}


@pytest.mark.parametrize("fault", [signal.SIGKILL, signal.SIGSTOP], ids=["killed", "frozen"])
def test_workers_share_a_survey_and_take_over(
    start_server, start_worker, database_url, gate, fault
):
    gate.hold("chunk")
    lost, other = start_worker(database_url=database_url), start_worker(database_url=database_url)
    client = start_server(database_url=database_url, workers=0).client
    survey_id = submit(client, "gated")
    gate.reached("chunk", 2)
    assert all(family(worker) & set(gate.pids("chunk")) for worker in (lost, other))

    signal_all(lost, fault)
    gate.open()
    assert outcome(client, survey_id) == library_outcome("gated")
    wait_until(lambda: "tagsift_workers 1.0" in client.get("/metrics").text)

    if fault == signal.SIGSTOP:  # it wakes, finishes its stale chunk, and is a worker again
        result = get(client, survey_id, "result")
        other.stop()
        signal_all(lost, signal.SIGCONT)
        assert outcome(client, submit(client)) == library_outcome()
        assert get(client, survey_id, "result") == result
        assert row_count(database_url, "job_parts") == 0


def test_jobs_finish_after_a_database_outage(start_server, cluster, gate):
    server = start_server(database_url=cluster.url)
    client = server.client
    gate.hold("chunk/1")
    running = submit(client, "gated")
    gate.reached("chunk/1")
    queued = submit(client)

    cluster.crash()
    gate.open()  # so the chunks end while there is nowhere to store them
    outage_ends = time.monotonic() + 10
    while time.monotonic() < outage_ends:
        for response in (
            client.get(f"/v1/surveys/{running}"),
            client.post("/v1/surveys", json=request()),
            client.get("/health/ready"),
        ):
            problem(response, 503)
            assert int(response.headers["Retry-After"]) > 0
        assert "tagsift_database_up 0.0" in client.get("/metrics").text
        time.sleep(1)

    cluster.start()
    assert outcome(client, running) == library_outcome("gated")
    assert outcome(client, queued) == library_outcome()
    assert set(gate.starts().values()) == {1}  # no worker was taken for dead
    assert len(client.get("/v1/surveys").json()["items"]) == 2
