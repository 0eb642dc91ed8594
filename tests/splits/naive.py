"""The definitions, written as plainly as possible, and helpers that the tests share."""

import math
from fractions import Fraction

import numpy as np
from scipy.spatial.distance import cdist

DELAY = 7
STUCK = range(400, 520)


def columns(inputs, target=None):
    data = {f"x{i}": values for i, values in enumerate(np.asarray(inputs, dtype=float).T)}
    return data if target is None else {**data, "y": np.asarray(target, dtype=float)}


def noise(rows, width, seed=0):
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, width)) * random.uniform(0.1, 100, width)
    return inputs, z(inputs)[:, 0] + random.normal(size=rows)


def blobs(sizes, width=2, seed=0):
    random = np.random.default_rng(seed)
    labels = random.permutation(np.repeat(np.arange(len(sizes)), sizes))
    angles = 2 * np.pi * labels[:, None] / len(sizes) + np.pi / 2 * np.arange(width)
    inputs = 30 * np.cos(angles) + random.normal(size=(len(labels), width))
    return inputs, random.normal(size=len(labels)), labels


def series(rows=400, seed=0):
    """A slow plant with times: each row is much like the last."""
    random = np.random.default_rng(seed)
    inputs = random.normal(size=(rows, 2)).cumsum(axis=0)
    target = 500 + inputs @ [1, -1] + random.normal(size=rows).cumsum()
    times = np.datetime64("2026-01-01T00:00") + np.arange(rows).astype("m8[m]")
    return {"time": times, **columns(inputs, target)}


def delayed_plant(rows=2000):
    """y follows feed after DELAY rows, and its sensor is STUCK for a while."""
    random = np.random.default_rng(0)
    feed, other = (
        np.repeat(random.normal(size=rows // 8), 8) + 0.2 * random.normal(size=rows)
        for _ in range(2)
    )
    target = 50 + 3 * np.roll(feed, DELAY) + 0.2 * random.normal(size=rows)
    target[STUCK] = target[STUCK.start]
    return {"feed": feed, "other": other, "y": target}


def sets(split):
    return split.calibration, split.validation, split.test


def z(values):
    return (values - values.mean(axis=0)) / values.std(axis=0)


def size(rows, fraction):
    exact = rows * Fraction(str(fraction))
    return math.floor(exact) + (exact % 1 > Fraction(1, 2))


def pick(items, count):
    return [items[math.floor((i + Fraction(1, 2)) * len(items) / count)] for i in range(count)]


def y_rank(rows, target, held_size, validation_size):
    held = pick(sorted(rows, key=lambda row: target[row])[1:-1], held_size)
    validation = pick(held, validation_size)
    return sorted(validation), sorted(set(held) - set(validation))


def largest_remainder(total, weights):
    quotas = [Fraction(total * weight, sum(weights)) for weight in weights]
    shares = [math.floor(quota) for quota in quotas]
    for i in sorted(range(len(quotas)), key=lambda i: -(quotas[i] % 1))[: total - sum(shares)]:
        shares[i] += 1
    return shares


def farthest_pair(distances, among):
    i, j = np.unravel_index(distances[np.ix_(among, among)].argmax(), (len(among), len(among)))
    return [among[i], among[j]]


def farthest_from(distances, chosen, among):
    return among[distances[np.ix_(chosen, among)].min(axis=0).argmax()]


def kennard_stone(distances, seeds=None):
    chosen = list(seeds or farthest_pair(distances, range(len(distances))))
    while left := sorted(set(range(len(distances))) - set(chosen)):
        chosen.append(farthest_from(distances, chosen, left))
    return chosen


def duplex(distances, sizes):
    """The chosen rows of calibration, test and validation."""
    left, chosen = list(range(len(distances))), [[] for _ in sizes]
    while any(len(own) < wanted for own, wanted in zip(chosen[1:], sizes[1:], strict=True)):
        for own, wanted in zip(chosen, sizes, strict=True):
            if len(own) < wanted:
                own += (
                    [farthest_from(distances, own, left)] if own else farthest_pair(distances, left)
                )
                left = [row for row in left if row not in own]
    return chosen


def twin(points, count, start):
    distances, left, chosen = cdist(points, points), np.arange(len(points)), []
    for i in range(count):
        chosen.append(start)
        group_size = (i + 1) * len(points) // count - i * len(points) // count
        left = left[np.argsort(distances[start, left])]
        edge, left = left[group_size - 1], left[group_size:]
        if len(left):
            start = left[distances[edge, left].argmin()]
    return sorted(chosen)
