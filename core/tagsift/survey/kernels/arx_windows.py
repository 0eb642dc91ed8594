"""The lagged columns of a group of windows and their cross-products, for the dynamic search."""

from typing import NamedTuple

from tagsift.survey.kernels.lanes import (
    LANES,
    Floats,
    Ints,
    Mask,
    Vectors,
    as_floats,
    inlined,
    splat,
    sqrt,
    subroutine,
)
from tagsift.survey.kernels.moments import (
    TILE,
    Moments,
    add_products,
    center,
    clear,
    gather,
    mean,
    set_column,
    spread,
    total,
)
from tagsift.survey.options import FEWEST_VALUES

STRIDE = 8  # samples that a free run takes at a time


class ArxWindows(NamedTuple):
    """The columns are the past outputs, the lagged inputs, and then the target.

    A span's block holds one stretch of each signal, and a column is a place in that block.
    """

    signals: Floats
    """The inputs and the target, with 0 for missing; then 1 or 0 for whether a row has a target
    with its past, and for whether it has a target."""
    signal_count: int
    signal_at: Ints
    """For each signal, where its stretch begins for a span that starts at sample 0."""
    block_at: Ints
    """Where each signal's stretch begins in a block, and where the last one ends."""
    column_at: Ints
    size: int
    span: int
    """The size, rounded up to a whole number of strides."""
    starts: Ints
    anchors: Ints
    """For each window, its last training row, counted from its start."""
    run_starts: Ints
    """For each window, the first validation sample whose past outputs are all measured."""
    train: Vectors
    validation: Vectors
    moments: Moments
    products: Vectors
    count: Vectors
    means: Vectors
    scales: Vectors
    matrix: Vectors
    """Centred, with each column but the target scaled to unit spread."""


@subroutine
def load_group(windows: ArxWindows, group: int) -> None:
    starts, run_starts = windows.starts + group * LANES, windows.run_starts + group * LANES
    anchors, moments = windows.anchors + group * LANES, windows.moments
    for signal in range(windows.signal_count):
        source, at = windows.signals + windows.signal_at[signal], windows.block_at[signal]
        length = windows.block_at[signal + 1] - at
        gather(source, starts, length, windows.train + at)
        gather(source, run_starts, length, windows.validation + at)
        if signal < windows.signal_count - 2:
            _take_out_level(windows, at, length, anchors)
    for column in range(moments.columns):
        _pick(windows.train + windows.column_at[column], anchors, moments.shifts + column)
    clear(windows.products, moments.matrix_size)
    clear(moments.sums, moments.columns)
    windows.count[0] = splat(0.0)


@inlined
def _take_out_level(windows: ArxWindows, at: int, length: int, anchors: Ints) -> None:
    """A free run about the level of its data keeps the digits of a tag like 1e6 ± 0.01."""
    _pick(windows.train + (at + length - windows.span), anchors, windows.means)
    level = windows.means[0]
    for t in range(at, at + length):
        windows.train[t] -= level
        windows.validation[t] -= level


@inlined
def _pick(values: Vectors, rows: Ints, out: Vectors) -> None:
    for lane in range(LANES):
        as_floats(out)[lane] = as_floats(values + rows[lane])[lane]


@subroutine
def add_rows(windows: ArxWindows, group: int, first: int, stop: int) -> None:
    """Add the training rows among the record's samples from `first` to `stop`."""
    moments, starts = windows.moments, windows.starts + group * LANES
    usable = windows.train + windows.block_at[windows.signal_count - 2]
    last = min(windows.size, stop - starts[0])
    for begin in range(max(0, first - starts[LANES - 1]), last, TILE):
        rows = min(TILE, last - begin)
        for t in range(rows):
            for lane in range(LANES):
                inside = first <= starts[lane] + begin + t < stop
                as_floats(moments.weights + t)[lane] = (
                    as_floats(usable + (begin + t))[lane] * inside
                )
        for column in range(moments.columns):
            set_column(moments, column, windows.train + (windows.column_at[column] + begin), rows)
        windows.count[0] += total(moments.weights, rows)
        add_products(moments, rows, windows.products)


@inlined
def standardise(windows: ArxWindows) -> Mask:
    """Make `matrix` from the rows added so far, and say where they are enough to train on."""
    moments, count, target = windows.moments, windows.count[0], windows.moments.columns - 1
    for column in range(moments.columns):
        windows.means[column] = mean(moments, count, column)
        windows.scales[column] = 1.0 / sqrt(spread(moments, windows.products, count, column))
    windows.scales[target] = splat(1.0)
    center(moments, windows.products, count, windows.scales, windows.matrix)
    return (count >= FEWEST_VALUES) & (spread(moments, windows.products, count, target) > 0.0)
