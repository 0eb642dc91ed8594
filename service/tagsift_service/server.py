"""Starting and stopping the service's processes."""

import logging

import uvicorn

from tagsift_service.app import create_app
from tagsift_service.database import open_engine
from tagsift_service.logs import configure_logging
from tagsift_service.migrate import migrate
from tagsift_service.security import check_listening_address
from tagsift_service.settings import Settings

log = logging.getLogger(__name__)

SHUTDOWN_SECONDS = 2


def serve(settings: Settings, host: str, port: int, workers: int) -> None:
    check_listening_address(host, settings)
    configure_logging(settings)
    engine = open_engine(settings)
    migrate(engine)
    config = uvicorn.Config(
        create_app(settings, engine),
        host=host,
        port=port,
        ws="none",
        log_config=None,
        access_log=False,
        server_header=False,
        timeout_keep_alive=75,  # longer than clients keep a connection, so that they close it first
        timeout_graceful_shutdown=SHUTDOWN_SECONDS,
    )
    log.info("Serving on http://%s:%d", host, port)
    uvicorn.Server(config).run()
