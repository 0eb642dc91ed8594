"""Clients generated from the server's own OpenAPI document."""

import io
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tagsift.plants import Family, simulate
from tests.service.harness import TYPESCRIPT, node_modules


def run(*command, **options):
    result = subprocess.run(command, capture_output=True, text=True, **options)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout + result.stderr


@pytest.fixture
def document(sqlite_server, tmp_path):
    path = tmp_path / "openapi.json"
    path.write_bytes(sqlite_server.client.get("/openapi.json").content)
    return path


def test_the_python_client_uploads_splits_surveys_and_predicts(
    sqlite_server, document, monkeypatch
):
    tools = Path(sys.executable).parent  # the generator calls ruff
    monkeypatch.setenv("PATH", str(tools), prepend=os.pathsep)
    options = ["--meta", "none", "--output-path", "tagsift_client", "--fail-on-warning"]
    output = run(
        "openapi-python-client", "generate", "--path", document, *options, cwd=document.parent
    )
    assert "warning" not in output.lower()
    monkeypatch.syspath_prepend(document.parent)

    from tagsift_client import Client, models
    from tagsift_client.api.datasets import upload_dataset
    from tagsift_client.api.models import create_predictions, get_model
    from tagsift_client.api.splits import create_split
    from tagsift_client.api.surveys import (
        create_survey,
        get_survey,
        get_survey_result,
        get_survey_training_set,
        list_survey_candidates,
    )
    from tagsift_client.types import File

    plant = simulate(Family(drivers=2, noise=0.1), seed=3, rows=3000, inputs=4)
    file = File(io.BytesIO(plant.to_csv().encode()), "plant.csv")
    with Client(sqlite_server.url, httpx_args={"trust_env": False}) as client:
        dataset = upload_dataset.sync(client=client, body=models.DatasetUpload(file=file))
        assert dataset.row_count == 3000

        split = create_split.sync(
            client=client, body=models.SplitRequest(dataset_id=dataset.id, target="y")
        )
        assert len(split.test) == 900

        body = models.SurveyRequest(dataset_id=dataset.id, target="yy")
        assert "Did you mean 'y'" in create_survey.sync(client=client, body=body).detail
        body.target = "y"
        survey = create_survey.sync(client=client, body=body)
        while not survey.done:
            survey = get_survey.sync(survey.id, client=client, wait=30)
        result = get_survey_result.sync(survey.id, client=client)
        assert {driver.name for driver in result.inputs} == set(plant.delays)
        assert list_survey_candidates.sync(survey.id, client=client).items[0].rank == 1
        assert (
            b"development" in get_survey_training_set.sync(survey.id, client=client).payload.read()
        )

        assert get_model.sync(result.model_id, client=client).target == "y"
        body = models.PredictionRequest(dataset_id=dataset.id)
        values = create_predictions.sync(result.model_id, client=client, body=body).values
        assert values[-100:] == pytest.approx(plant.output[-100:], abs=1.5)


def test_typescript_types_generate_and_compile(document):
    tools = node_modules() / ".bin"
    folder = document.parent
    options = ["--default-non-nullable=false", "--output", "tagsift.ts"]
    run(tools / "openapi-typescript", document, *options, cwd=folder)
    shutil.copy(TYPESCRIPT / "usage.ts", folder)
    run(tools / "tsc", "--strict", "--noEmit", "--lib", "es2020", "usage.ts", cwd=folder)
