"""`tagsift serve` and `tagsift worker`."""

import os

import click


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, type=click.IntRange(0, 65535), show_default=True)
@click.option("--workers", type=click.IntRange(0), default=os.cpu_count())
def serve(host: str, port: int, workers: int) -> None:
    """Serve the API and the page, with compute workers."""
    from tagsift_service import server
    from tagsift_service.settings import Settings

    server.serve(Settings(), host, port, workers)
