"""docker-compose.yml without a container engine: its commands run as plain processes."""

import re
import subprocess
import sys
from pathlib import Path

import httpx
import yaml

from tests.service.harness import Process, environment, free_port, new_database, wait_until
from tests.service.surveying import library_outcome, outcome, submit

ROOT = Path(__file__).parents[2]
SECRETS = {"TAGSIFT_TOKEN": "a-token-for-this-test", "POSTGRES_PASSWORD": "unused"}


def services(port):
    """With the variables filled in, and on a free port of the loopback interface."""

    def value(match):
        name, operator, default = match.groups()
        return SECRETS[name] if operator == "?" else default

    text = re.sub(r"\$\{(\w+):([?-])([^}]*)}", value, (ROOT / "docker-compose.yml").read_text())
    return yaml.safe_load(text.replace("0.0.0.0", "127.0.0.1").replace("8000", port))["services"]


def is_healthy(service, database_url):
    kind, interpreter, *arguments = service["healthcheck"]["test"]
    assert (kind, interpreter) == ("CMD", "python")
    command = [sys.executable, *arguments]
    check = subprocess.run(command, env=environment(database_url=database_url), capture_output=True)
    return check.returncode == 0


def test_no_secret_has_a_default_and_the_image_is_not_root():
    secrets = re.findall(r"\w*(?:PASSWORD|TOKEN): (.*)", (ROOT / "docker-compose.yml").read_text())
    assert len(secrets) == 3
    assert all(re.fullmatch(r"\$\{\w+:\?.*}", value) for value in secrets)
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert re.findall(r"^USER (.*)", dockerfile, re.MULTILINE) == ["tagsift"]
    for sources in re.findall(r"^COPY (.*) \S+$", dockerfile, re.MULTILINE):
        assert all((ROOT / source).exists() for source in sources.split())


def test_the_commands_become_healthy_and_run_a_survey(tmp_path):
    port = str(free_port())
    api, worker = (services(port)[name] for name in ("api", "worker"))
    token = api["environment"]["TAGSIFT_TOKEN"]
    with new_database("postgresql", tmp_path) as url:
        assert not is_healthy(api, url)
        with Process([*api["command"], "--port", port], tmp_path, database_url=url, token=token):
            wait_until(lambda: is_healthy(api, url))
            assert not is_healthy(worker, url)
            with (
                Process(worker["command"], tmp_path, database_url=url),
                httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=120) as client,
            ):
                wait_until(lambda: is_healthy(worker, url))
                assert client.get("/v1/surveys").status_code == 401
                client.headers["Authorization"] = f"Bearer {token}"
                assert outcome(client, submit(client)) == library_outcome()
