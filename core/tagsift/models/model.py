"""The JSON form of a model. One form covers every family; docs/models.md gives the equations."""

import math
from typing import Literal, Self

import numpy as np
from pydantic import Field, model_validator

from tagsift.schema import Schema
from tagsift.tables.grid_rules import GridRules

MAX_INPUTS = 5_000
MAX_LAGS = 64
MAX_ORDER = 100
MAX_PRODUCTS = 100
MAX_WEIGHTS = 10_000
MAX_SAMPLES = 10_000_000
MAX_COST = 100_000


class Bounds(Schema):
    """Keep a signal between `low` and `high`, then take `center` off."""

    center: float
    low: float
    high: float


class Lag(Schema):
    """One path from an input: a first-order lag, then a weighted sum of its latest values."""

    time_constant: float = Field(0, ge=0, le=MAX_SAMPLES)
    """In samples. 0 passes the input on as it is."""
    b: list[float] = Field(min_length=1, max_length=MAX_WEIGHTS)
    """Weights of the lag's value now, one sample ago, and so on."""
    square: Bounds | None = None
    """If given, the path starts from the square of the bounded input."""

    @property
    def pole(self) -> float:
        return pole_of(self.time_constant)


class ModelInput(Schema):
    name: str
    unit: str | None = None
    low: float
    high: float
    """With `low`, the range that the model was trained on."""
    mean: float
    valid_low: float | None = None
    valid_high: float | None = None
    """With `valid_low`: a value beyond these counts as missing, as when the plant stands."""
    delay: int = Field(ge=0, le=MAX_SAMPLES)
    """In samples."""
    lags: list[Lag] = Field(min_length=1, max_length=MAX_LAGS)


class Factor(Schema):
    """One of the inputs, after its delay, a path of its own, and bounds."""

    input: str
    lag: Lag
    bounds: Bounds


class Product(Schema):
    weight: float
    factors: list[Factor] = Field(min_length=2, max_length=2)


class Curve(Schema):
    """Straight lines through the points (x, y). The first and the last line go on for ever."""

    x: list[float] = Field(min_length=2, max_length=MAX_ORDER)
    y: list[float] = Field(min_length=2, max_length=MAX_ORDER)

    @model_validator(mode="after")
    def _is_a_function(self) -> Self:
        if len(self.x) != len(self.y) or sorted(set(self.x)) != self.x:
            raise ValueError("x must rise, and y must be as long as x")
        return self


class BiasRule(Schema):
    """How measurements of the target correct the prediction, where the caller asks for that."""

    gain: float = Field(0.3, gt=0, le=1)
    """The share of each new error that is added to the bias."""
    limit: float | None = Field(None, gt=0)
    """A larger error counts as this large, so that one mistyped result does little harm,
    unless the error before it was also larger and had the same sign."""
    repeats_are_new: bool = True
    """False for a lab value that the historian repeats until the next sample."""


class Model(Schema):
    """A soft sensor: it computes the target from the inputs alone, in the data's units."""

    format: Literal[1] = 1
    family: str = Field(max_length=100)
    """How it was fitted. The other fields alone say what it computes."""
    target: str
    target_unit: str | None = None
    inputs: list[ModelInput] = Field(min_length=1, max_length=MAX_INPUTS)
    intercept: float
    a: list[float] = Field([], max_length=MAX_ORDER)
    """Weights of past outputs, as in y(t) + a₁y(t−1) + … = intercept + …"""
    products: list[Product] = Field([], max_length=MAX_PRODUCTS)
    curve: Curve | None = None
    grid: GridRules = GridRules()
    """How raw rows become samples."""
    bias: BiasRule = BiasRule()
    expected_rmse: float | None = Field(None, ge=0)
    """Its free-running error on samples that it was not fitted to. Evaluations compare with it."""

    @model_validator(mode="after")
    def _can_run(self) -> Self:
        names = self.input_names
        if len(set(names)) < len(names):
            raise ValueError("inputs names a tag twice")
        if self.target in names:
            raise ValueError(f"inputs names the target {self.target!r}")
        for factor in self.factors:
            if factor.input not in names:
                raise ValueError(f"products names {factor.input!r}, which is not among the inputs")
        if self.cost > MAX_COST:
            raise ValueError(f"the model takes over {MAX_COST:,} multiplications for each sample")
        if self.a and not (slowest_pole(self.a) < 1 and self.a_sum > 0):
            raise ValueError("a makes the model unstable")
        return self

    @property
    def input_names(self) -> list[str]:
        return [each.name for each in self.inputs]

    @property
    def factors(self) -> list[Factor]:
        return [factor for product in self.products for factor in product.factors]

    @property
    def lags(self) -> list[Lag]:
        """Every path, those of the products included."""
        own = [lag for source in self.inputs for lag in source.lags]
        return own + [factor.lag for factor in self.factors]

    @property
    def a_sum(self) -> float:
        """1 + a₁ + a₂ + …, which turns a weight into a settled gain."""
        return 1 + sum(self.a)

    @property
    def cost(self) -> int:
        """About as many multiplications as one sample takes."""
        return sum(len(lag.b) + len(self.a) + 10 for lag in self.lags)

    @property
    def is_linear(self) -> bool:
        return not (self.products or self.curve or any(lag.square for lag in self.lags))


def pole_of(time_constant: float) -> float:
    return math.exp(-1 / time_constant) if time_constant > 0 else 0.0


def slowest_pole(a: list[float]) -> float:
    return float(np.abs(np.roots([1.0, *a])).max(initial=0))
