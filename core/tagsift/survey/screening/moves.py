"""A signal's moves: what is left without its drifting level, with wild stretches turned down."""

import numpy as np

from tagsift.arrays import FloatArray

SHORTEST_BLOCK = 16
FEWEST_BLOCK_VALUES = 6
MOVES_OVER_NOISE = 2.0  # in variance
LOUD_QUANTILE = 0.75


def block_length(target: FloatArray) -> int:
    """The shortest stretch within which the target moves clearly more than its noise.

    Anything slower is taken for drift, which unrelated tags share by chance.
    """
    values = target[~np.isnan(target)]
    block = max(SHORTEST_BLOCK, FEWEST_BLOCK_VALUES * len(target) // len(values))
    while 8 * block <= len(target):
        count = block * len(values) // len(target)
        blocks = values[: len(values) // count * count].reshape(-1, count)
        blocks = blocks[np.ptp(blocks, axis=1) > 0]
        if len(blocks):
            noise = np.mean(np.diff(blocks) ** 2, axis=1) / 2
            if np.median(blocks.var(axis=1) / noise) >= MOVES_OVER_NOISE:
                break
        block *= 2
    return block


def moves(signal: FloatArray, block: int) -> FloatArray:
    """0 where the signal is missing. A plant stop or a rattling sensor counts as one usual move."""
    blocks = np.full((-(-len(signal) // block), block), np.nan)
    blocks.ravel()[: len(signal)] = signal
    missing = np.isnan(blocks)
    blocks -= signal[(~missing).argmax()]
    blocks[missing] = 0
    counts = block - np.count_nonzero(missing, axis=1)
    if not (largest := np.abs(blocks).max()):
        return np.zeros(len(signal))
    blocks /= largest

    filled = np.flatnonzero(counts)
    means = np.interp(
        np.arange(-1, len(blocks) + 1), filled, blocks.sum(axis=1)[filled] / counts[filled]
    )
    blocks -= _through_centres(means, block)
    blocks[missing] = 0

    loudness = np.sqrt(np.einsum("ij,ij->i", blocks, blocks) / np.maximum(counts, 1))
    if loudness.any():
        usual = np.quantile(loudness[loudness > 1e-9 * loudness.max()], LOUD_QUANTILE)
        blocks /= np.maximum(loudness, usual)[:, None]
    return blocks.ravel()[: len(signal)]


def _through_centres(means: FloatArray, block: int) -> FloatArray:
    """Straight lines between the blocks' centres. `means` has one more item at either end."""
    offsets = (np.arange(block) + 0.5) / block - 0.5
    shares = np.array([np.maximum(-offsets, 0), 1 - np.abs(offsets), np.maximum(offsets, 0)])
    return np.column_stack([means[:-2], means[1:-1], means[2:]]) @ shares
