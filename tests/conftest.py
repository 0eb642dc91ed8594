"""Fixtures for every test that needs the service."""

from contextlib import ExitStack

import pytest

pytest.register_assert_rewrite("tests.service.harness")

from tests.service.harness import DATABASES, Process, Server, new_database  # noqa: E402


@pytest.fixture(scope="session")
def shared_servers(tmp_path_factory):
    """Gives the run's one server for a kind of database, started on first use."""
    with ExitStack() as stack:
        servers = {}

        def get(kind):
            if kind not in servers:
                folder = tmp_path_factory.mktemp(kind)
                url = stack.enter_context(new_database(kind, folder))
                servers[kind] = stack.enter_context(Server(folder, database_url=url))
            return servers[kind]

        yield get


@pytest.fixture(scope="session", params=DATABASES)
def server(request, shared_servers):
    """A shared server on each database in turn. Other tests' data is in it."""
    return shared_servers(request.param)


@pytest.fixture(scope="session")
def client(server):
    return server.client


@pytest.fixture(scope="session")
def sqlite_server(shared_servers):
    """For tests in which the database plays no part."""
    return shared_servers("sqlite")


@pytest.fixture(params=DATABASES)
def database_url(request, tmp_path):
    """An empty database of each kind in turn. Narrow it with `indirect=True`."""
    with new_database(request.param, tmp_path) as url:
        yield url


@pytest.fixture
def start_server(tmp_path):
    """`start_server(database_url=..., workers=0, token="x")`; a fresh SQLite file by default."""
    with ExitStack() as stack:

        def start(**options):
            options.setdefault("database_url", f"sqlite:///{tmp_path / 'tagsift.db'}")
            return stack.enter_context(Server(tmp_path, **options))

        yield start


@pytest.fixture
def start_worker(tmp_path):
    """`start_worker(database_url=..., workers=1)`."""
    with ExitStack() as stack:

        def start(workers=1, **settings):
            arguments = ["worker", "--workers", workers]
            return stack.enter_context(Process(arguments, tmp_path, **settings))

        yield start
