"""Everything that an operator can set. Each field is an environment variable, TAGSIFT_NAME."""

from typing import Annotated, Literal, NamedTuple

from platformdirs import user_data_path
from pydantic import (
    AfterValidator,
    Field,
    SecretStr,
    StringConstraints,
    ValidationError,
    field_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError
from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from tagsift.errors import InputError

MEBIBYTE = 2**20
TokenName = Annotated[str, StringConstraints(min_length=1)]


def _check_token(token: SecretStr) -> SecretStr:
    text = token.get_secret_value().strip()
    if not (text and text.isascii() and text.isprintable()):
        raise ValueError("a token must be printable ASCII, or no header could carry it")
    return SecretStr(text)


Token = Annotated[SecretStr, AfterValidator(_check_token)]


class NamedToken(NamedTuple):
    name: str
    secret: SecretStr
    read_only: bool


def _default_database_url() -> str:
    return f"sqlite:///{user_data_path('tagsift', appauthor=False) / 'tagsift.db'}"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TAGSIFT_",
        env_ignore_empty=True,
        frozen=True,
        hide_input_in_errors=True,
        use_attribute_docstrings=True,
    )

    database_url: str = Field(default_factory=_default_database_url, repr=False)
    """`sqlite:///PATH` or `postgresql://...`. It may hold a password: never log it."""
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR"] = "INFO"

    token: Token | None = None
    """A token with full access, named `default` in the log."""
    tokens: dict[TokenName, Token] = {}
    """More tokens with full access, as a JSON object from name to token."""
    read_only_tokens: dict[TokenName, Token] = {}
    """Tokens that cannot store, cancel or delete anything, in the same form."""

    max_upload_bytes: int = Field(2048 * MEBIBYTE, ge=1)
    """The largest multipart body."""
    max_rows: int = Field(10_000_000, ge=1)
    """Of one dataset, like the next two."""
    max_columns: int = Field(10_000, ge=1)
    max_cells: int = Field(500_000_000, ge=1)
    """Rows times columns. Reading a file takes up to about 24 bytes of memory for each."""
    max_json_bytes: int = Field(64 * MEBIBYTE, ge=1)
    """The largest body of any other kind."""
    body_idle_seconds: float = Field(60, gt=0)
    """A body that stalls for this long is given up."""
    max_heavy_requests: int = Field(4, ge=1)
    """Uploads, splits and other requests that compute, running at once in one process."""
    heavy_wait_seconds: float = Field(60, gt=0)
    """How long one more of them waits for its turn before it gets 429."""
    max_queued_surveys: int = Field(1000, ge=1)
    """Surveys that are queued or running."""
    max_survey_seconds: float = Field(3600, gt=0)
    """Estimated time of one survey's static and dynamic stages on one core."""
    default_survey_seconds: float = Field(60, gt=0)
    """Options that the caller leaves open are narrowed until those stages fit this."""
    max_survey_values: int = Field(500_000_000, ge=1)
    """Samples times inputs. Each value takes 8 bytes in every worker."""
    retention_days: float | None = Field(None, gt=0)
    """Delete finished surveys and unused datasets after this long. Default: keep them."""

    @field_validator("database_url")
    @classmethod
    def _check_database_url(cls, text: str) -> str:
        try:
            url = make_url(text)
        except (ArgumentError, ValueError):
            url = None
        if url is None or url.get_backend_name() not in ("sqlite", "postgresql", "postgres"):
            raise ValueError("must have the form sqlite:///PATH or postgresql://USER@HOST/NAME")
        if url.get_backend_name() == "sqlite" and url.database in (None, "", ":memory:"):
            raise ValueError("must name a file, since several processes share the database")
        return text

    def all_tokens(self) -> list[NamedToken]:
        groups = (
            ({"default": self.token} if self.token else {}, False),
            (self.tokens, False),
            (self.read_only_tokens, True),
        )
        return [
            NamedToken(name, token, read_only)
            for tokens, read_only in groups
            for name, token in tokens.items()
        ]


def read_settings() -> Settings:
    """From the environment. An error names the variable, and never shows its value."""
    try:
        return Settings()
    except ValidationError as error:
        faults = (
            f"TAGSIFT_{str(fault['loc'][0]).upper()}: {fault['msg'].removeprefix('Value error, ')}."
            for fault in error.errors()
        )
        raise InputError(" ".join(faults)) from None
    except SettingsError as error:
        raise InputError(f"A TAGSIFT_ variable is not valid JSON: {error}.") from None
