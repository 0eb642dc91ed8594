"""A model's equation as text."""

from collections.abc import Iterable

from tagsift.models.model import Model, ModelInput


def equation(model: Model) -> str:
    """One line for a static, ARX or first-order model; more for a nonlinear one."""
    paths = {source.name: _paths(source) for source in model.inputs}
    linear = [(model.intercept, ""), *(path for each in paths.values() for path in each)]
    output = model.target if model.is_linear else "linear"
    past = [(weight, _at(output, ago)) for ago, weight in enumerate(model.a, 1)]
    lines = [f"{_sum([(1, _at(output, 0)), *past])} = {_sum(linear)}"]
    if not model.is_linear:
        lines = _nonlinear_lines(model) + lines
    if any(lag.time_constant for source in model.inputs for lag in source.lags):
        lines.append("lag(u, τ) is u after a first-order lag with a time constant of τ samples")
    return "\n".join(lines)


def _nonlinear_lines(model: Model) -> list[str]:
    products = [
        (product.weight, "·".join(f"effect({factor.input})" for factor in product.factors))
        for product in model.products
    ]
    total = _sum([(1, "linear(t)"), *products])
    lines = [f"{model.target}(t) = {f'curve({total})' if model.curve else total}"]
    if model.curve:
        points = (f"({x:.6g}, {y:.6g})" for x, y in zip(model.curve.x, model.curve.y, strict=True))
        lines.append(f"curve joins {', '.join(points)}")
    if products:
        lines.append("effect(u) is u's part of linear(t), bounded and centred as `products` says")
    return lines


def _paths(source: ModelInput) -> list[tuple[float, str]]:
    paths = []
    for lag in source.lags:
        signal = (
            f"lag({source.name}, {lag.time_constant:.4g})" if lag.time_constant else source.name
        )
        paths += [(b, _at(signal, source.delay + ago)) for ago, b in enumerate(lag.b) if b]
    return paths


def _at(signal: str, ago: int) -> str:
    return f"{signal}(t−{ago})" if ago else f"{signal}(t)"


def _sum(terms: Iterable[tuple[float, str]]) -> str:
    text = ""
    for weight, name in terms:
        size = "" if name and abs(weight) == 1 else f"{abs(weight):.6g}"
        sign = (" − " if text else "−") if weight < 0 else (" + " if text else "")
        text += f"{sign}{size}{'·' if size and name else ''}{name}"
    return text
