"""Bases of everything that is validated or stored as JSON, in the library and over HTTP alike."""

import base64
import io
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, PlainSerializer, PlainValidator


class Schema(BaseModel):
    """Immutable, refuses unknown fields, and never holds NaN or infinity."""

    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        allow_inf_nan=False,
        use_attribute_docstrings=True,
        defer_build=True,
    )


def _pack(array: NDArray[Any]) -> str:
    buffer = io.BytesIO()
    np.save(buffer, array, allow_pickle=False)
    return base64.b64encode(buffer.getbuffer()).decode()


def _unpack(value: NDArray[Any] | str) -> NDArray[Any]:
    if isinstance(value, np.ndarray):
        return value
    array: NDArray[Any] = np.load(io.BytesIO(base64.b64decode(value)), allow_pickle=False)
    return array


# An array that passes between workers bit for bit. Not for answers to callers.
Packed = Annotated[NDArray[Any], PlainValidator(_unpack), PlainSerializer(_pack, when_used="json")]
