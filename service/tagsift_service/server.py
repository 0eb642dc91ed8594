"""Starting and stopping the service's processes."""

import gc
import logging
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from sqlalchemy import Engine

from tagsift_service.database import open_engine
from tagsift_service.jobs.bell import Bell
from tagsift_service.jobs.worker import running_jobs
from tagsift_service.logs import configure_logging
from tagsift_service.migrate import migrate
from tagsift_service.settings import Settings

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 2
KEEP_ALIVE_SECONDS = 75  # longer than clients keep an idle connection, so that they close it first


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    """Serve until SIGTERM or SIGINT."""
    from tagsift_service.app import create_app  # a process with workers alone needs none of it

    with _running(settings, workers) as (engine, bell):
        config = uvicorn.Config(
            create_app(settings, engine, bell),
            host=host,
            port=port,
            ws="none",
            lifespan="off",
            log_config=None,
            access_log=False,
            server_header=False,
            timeout_keep_alive=KEEP_ALIVE_SECONDS,
            timeout_graceful_shutdown=SHUTDOWN_SECONDS,
        )
        gc.freeze()  # a full collection of the imported modules would stall a request
        _Server(config, bell).run()


def work(settings: Settings, workers: int) -> None:
    """Compute until SIGTERM or SIGINT."""
    with _running(settings, workers):
        log.info("Working with %d processes", workers)
        while True:
            time.sleep(60)


@contextmanager
def _running(settings: Settings, workers: int) -> Iterator[tuple[Engine, Bell]]:
    configure_logging(settings)
    engine = open_engine(settings)
    migrate(engine)
    with running_jobs(settings, workers) as bell:
        yield engine, bell


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, bell: Bell) -> None:
        super().__init__(config)
        self._bell = bell

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        host, port = self.servers[0].sockets[0].getsockname()[:2]
        log.info("Serving on http://%s:%d", f"[{host}]" if ":" in host else host, port)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._bell.close()  # requests that wait for a survey answer now
        await super().shutdown(sockets)
