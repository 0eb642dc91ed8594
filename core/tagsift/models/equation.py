"""A model's equation as text."""

from collections.abc import Iterable

from tagsift.models.model import Bounds, Factor, Lag, Model, ModelInput

Term = tuple[float, str]


def equation(model: Model) -> str:
    """The equation, then a line for each function that it uses."""
    paths = [term for source in model.inputs for lag in source.lags for term in _terms(source, lag)]
    output = "linear" if model.products or model.curve else model.target
    past = [(weight, _at(output, ago)) for ago, weight in enumerate(model.a, 1)]
    lines = [f"{_sum([(1, _at(output, 0)), *past])} = {_sum([(model.intercept, ''), *paths])}"]
    if model.products or model.curve:
        lines.insert(0, _outer_line(model))
    if model.curve:
        points = (f"({x:.6g}, {y:.6g})" for x, y in zip(model.curve.x, model.curve.y, strict=True))
        lines.append(f"curve joins {', '.join(points)} by straight lines")
    if any(lag.time_constant for lag in model.lags):
        lines.append("lag(u, τ) is u after a first-order lag with a time constant of τ samples")
    if model.products or any(lag.square for lag in model.lags):
        lines.append("clip(u) keeps u within the bounds that the model's JSON form gives")
    return "\n".join(lines)


def _outer_line(model: Model) -> str:
    sources = {source.name: source for source in model.inputs}

    def text(factor: Factor) -> str:
        return _bounded(_sum(_terms(sources[factor.input], factor.lag)), factor.bounds)

    products = [(each.weight, "·".join(map(text, each.factors))) for each in model.products]
    total = _sum([(1, "linear(t)"), *products])
    return f"{model.target}(t) = {f'curve({total})' if model.curve else total}"


def _terms(source: ModelInput, lag: Lag) -> list[Term]:
    signal = f"{_bounded(source.name, lag.square)}²" if lag.square else source.name
    if lag.time_constant:
        signal = f"lag({signal}, {lag.time_constant:.6g})"
    return [(b, _at(signal, source.delay + ago)) for ago, b in enumerate(lag.b) if b]


def _bounded(signal: str, bounds: Bounds) -> str:
    return f"({_sum([(1, f'clip({signal})'), (-bounds.center, '')])})"


def _at(signal: str, ago: int) -> str:
    return f"{signal}(t−{ago})" if ago else f"{signal}(t)"


def _sum(terms: Iterable[Term]) -> str:
    text = ""
    for weight, name in terms:
        size = "" if name and abs(weight) == 1 else f"{abs(weight):.6g}{'·' if name else ''}"
        sign = (" − " if text else "−") if weight < 0 else (" + " if text else "")
        text += f"{sign}{size}{name}"
    return text or "0"
