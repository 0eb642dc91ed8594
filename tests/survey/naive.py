"""The static and dynamic stages written plainly: `lstsq` for each model, one step at a time."""

from collections import Counter
from itertools import combinations, product

import numpy as np

TIE = 1e-9


def free_run(model, y, u, start, stop):
    """NaN until the history is complete; it starts again from measurements after an input's gap."""
    run, past = np.full(stop - start, np.nan), None
    for t in range(start, stop):
        if t < max(model["na"], max(model["delays"]) + model["nb"] - 1):
            continue
        if past is None:
            past = [y[t - k] - model["level"] for k in range(1, model["na"] + 1)]
        lagged = [u[i, t - d - j] for i, d in pairs(model) for j in range(model["nb"])]
        row = np.array(past + lagged) - model["means"]
        value = row @ model["weights"]
        past = None if np.isnan(value) else [value, *past][: model["na"]]
        run[t - start] = value + model["level"]
    return run


def pairs(model):
    return zip(model["inputs"], model["delays"], strict=True)


def scores(measured, run):
    both = ~np.isnan(measured + run)
    measured, run = measured[both], run[both]
    if len(measured) < 10 or np.ptp(measured) == 0:
        return None
    rmse = np.sqrt(np.mean((measured - run) ** 2))
    correlation = np.corrcoef(measured, run)[0, 1] if np.ptp(run) else None
    return {"rmse": rmse, "fit": 1 - rmse / measured.std(), "correlation": correlation}


def is_collinear(columns):
    if (np.ptp(columns, axis=0) == 0).any():
        return True
    z = (columns - columns.mean(axis=0)) / columns.std(axis=0)
    for k in range(z.shape[1]):
        others = np.delete(z, k, axis=1)
        left = z[:, k] - others @ np.linalg.lstsq(others, z[:, k], rcond=None)[0]
        if np.mean(left**2) <= 1e-10:
            return True
    return False


def fit(model, y, u):
    """Adds the coefficients and the validation scores, and says what became of the model."""
    na, nb, start, size = model["na"], model["nb"], model["start"], model["size"]
    rows = np.arange(max(start, na, max(model["delays"]) + nb - 1), start + size)
    lagged = [u[i, rows - d - j] for i, d in pairs(model) for j in range(nb)]
    for i, d in pairs(model):
        if np.isnan(u[i, max(0, start - d - nb + 1) : max(0, start + 2 * size - d)]).any():
            return "gap"
    columns = np.column_stack([*(y[rows - k] for k in range(1, na + 1)), *lagged, y[rows]])
    columns = columns[~np.isnan(columns).any(axis=1)]
    if len(columns) < 10 or np.ptp(columns[:, -1]) == 0 or not can_validate(model, y):
        return "short"
    if is_collinear(columns[:, :-1]):
        return "collinear"
    means, spreads = columns.mean(axis=0), columns.std(axis=0)
    z = (columns - means) / spreads
    weights = np.linalg.lstsq(z[:, :-1], z[:, -1], rcond=None)[0] * spreads[-1] / spreads[:-1]
    if np.abs(np.roots([1, *-weights[:na]])).max(initial=0) >= 1:
        return "unstable"
    model["intercept"] = means[-1] - means[:-1] @ weights
    means[:na] -= means[-1]
    model.update(weights=weights, means=means[:-1], level=means[-1])
    model["validation"] = span_scores(model, y, u, start + size, start + 2 * size)
    return "evaluated"


def can_validate(model, y):
    first, stop = model["start"] + model["size"], model["start"] + 2 * model["size"]
    while first < stop and np.isnan(y[first - model["na"] : first]).any():
        first += 1
    return scores(y[first:stop], y[first:stop]) is not None


def span_scores(model, y, u, start, stop):
    return scores(y[start:stop], free_run(model, y, u, start, stop))


def loss(model, rank_by):
    value = model["validation"][rank_by]
    return np.inf if value is None else value if rank_by == "rmse" else -value


def survey_stage(samples, settings, stage):
    """Every window's best model of each input count, best first; and the counts."""
    y, u, counts, winners = samples.target, samples.inputs, Counter(), []
    delays, orders = {i: [0] for i in range(len(u))}, [(0, 1)]
    if stage == "dynamic":
        delays = {samples.input_names.index(n): d for n, d in settings.dynamic.delays.items()}
        orders = list(product(settings.dynamic.na, settings.dynamic.nb))
    for size in settings.window_sizes:
        for start in range(0, samples.development - 2 * size + 1, size // 2):
            usable = [
                i
                for i in delays
                if not np.isnan(u[i, start : start + 2 * size]).any()
                and np.ptp(u[i, start : start + size]) > 0
            ]
            for count in range(settings.min_inputs, settings.max_inputs + 1):
                best, best_loss = None, np.inf
                for inputs, (na, nb) in product(combinations(usable, count), orders):
                    for chosen in product(*(delays[i] for i in inputs)):
                        model = {"inputs": inputs, "na": na, "nb": nb, "delays": chosen}
                        model.update(start=start, size=size)
                        outcome = fit(model, y, u)
                        counts[outcome] += 1
                        if outcome == "evaluated":
                            own = loss(model, settings.rank_by)
                            if own + TIE * abs(own) < best_loss:
                                best, best_loss = model, own
                if best:
                    winners.append(best)
    winners.sort(
        key=lambda m: (loss(m, settings.rank_by), len(m["inputs"]), m["inputs"], m["start"])
    )
    return winners, counts
