"""One JSON object a line on standard error, with the request's id and without secrets."""

import json
import logging
from contextvars import ContextVar
from datetime import UTC, datetime
from urllib.parse import quote

from sqlalchemy import make_url

from tagsift_service.settings import Settings

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

_STANDARD_FIELDS = {*vars(logging.makeLogRecord({})), "message", "asctime", "color_message"}


class JsonFormatter(logging.Formatter):
    """Whatever is passed as `extra=` becomes a field."""

    def __init__(self, settings: Settings) -> None:
        super().__init__()
        self._secrets = secrets_of(settings)

    def format(self, record: logging.LogRecord) -> str:
        fields = {
            "message": record.getMessage(),
            "request_id": request_id.get(),
            **{key: value for key, value in vars(record).items() if key not in _STANDARD_FIELDS},
            "exception": record.exc_info and self.formatException(record.exc_info),
        }
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            **{
                key: value if isinstance(value, int | float) else redact(str(value), self._secrets)
                for key, value in fields.items()
                if value is not None
            },
        }
        return json.dumps(entry)


def secrets_of(settings: Settings) -> list[str]:
    """Longest first, in case one holds another."""
    url = make_url(settings.database_url)
    plain = [token.secret.get_secret_value() for token in settings.all_tokens()]
    plain += [text for text in (url.password, *url.normalized_query.get("password", ())) if text]
    return sorted({*plain, *(quote(text, safe="") for text in plain)}, key=len, reverse=True)


def redact(text: str, secrets: list[str]) -> str:
    for secret in secrets:
        text = text.replace(secret, "***")
    return text


def configure_logging(settings: Settings) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(JsonFormatter(settings))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.getLogger("tagsift_service").setLevel(settings.log_level)
    logging.captureWarnings(True)
