"""The backup and restore of docs/operations.md, taken in the middle of a survey."""

import sqlite3
import subprocess
from contextlib import closing

import sqlalchemy as sa

from tests.faults.postgres import program
from tests.service.harness import new_database, upload
from tests.service.surveying import library_outcome, outcome, plant_csv, submit, succeeded


def copy_database(source, target, folder):
    if source.startswith("sqlite"):
        with closing(sqlite3.connect(sa.make_url(source).database)) as database:
            database.execute("VACUUM INTO ?", [sa.make_url(target).database])
        return
    dump = folder / "tagsift.dump"
    subprocess.run([program("pg_dump"), "--format=custom", f"--file={dump}", source], check=True)
    subprocess.run([program("pg_restore"), "--no-owner", f"--dbname={target}", dump], check=True)


def test_a_restored_backup_has_the_data_and_finishes_the_survey(
    start_server, database_url, gate, tmp_path
):
    server = start_server(database_url=database_url, workers=1)
    rows = f"/v1/datasets/{upload(server.client, plant_csv())['id']}/rows"
    done = succeeded(server.client, submit(server.client))["id"]
    gate.hold("merge/1")
    running = submit(server.client, "gated")
    gate.reached("merge/1")
    expected_rows = server.client.get(rows).raise_for_status().json()

    (folder := tmp_path / "restored").mkdir()
    with new_database(database_url.partition(":")[0], folder) as restored_url:
        copy_database(database_url, restored_url, folder)
        server.stop()
        gate.open()
        with start_server(database_url=restored_url, workers=1) as restored:
            assert restored.client.get(rows).json() == expected_rows
            assert outcome(restored.client, done) == library_outcome()
            assert outcome(restored.client, running) == library_outcome("gated")
