"""Exact set sizes, also where rows come in bundles that cannot be divided."""

import math
from fractions import Fraction

import numpy as np

from tagsift.arrays import IntArray

# How many bundles near the cut may change sides, tried in turn until a size is exact.
SWAP_WIDTHS = (8, 64, 512, 2048)
# Bundles × test rows × validation rows, in bytes, of a search for both sizes at once.
MOST_JOINT_CELLS = 50_000_000


def rows_for(fraction: float, row_count: int) -> int:
    """Rows × fraction in exact decimals, to the nearest row; a half goes to calibration."""
    return math.ceil(row_count * Fraction(repr(fraction)) - Fraction(1, 2))


def positions(count: int, among: int) -> IntArray:
    """floor((i + ½) among / count) for each i below `count`."""
    return (2 * np.arange(count) + 1) * among // max(2 * count, 1)


def share_out(total: int, weights: IntArray, room: IntArray) -> IntArray:
    """Divide `total` by weight, largest remainder first, and give none more than its room."""
    full = room == 0
    while not full.all():
        left = total - int(room[full].sum())
        open_weights = np.where(full, 0, weights)
        shares, remainders = np.divmod(left * open_weights, open_weights.sum())
        shares[np.argsort(-remainders, kind="stable")[: left - shares.sum()]] += 1
        if (shares <= room).all():
            return np.where(full, room, shares)
        full |= shares > room
    return room


def take(sizes: IntArray, wanted: int) -> IntArray:
    """Positions in `sizes` that add up to `wanted`, or come nearest to it; early ones first.

    The result is empty only if nothing is wanted or there is nothing to take.
    """
    totals = np.cumsum(sizes)
    cut = int(np.searchsorted(totals, wanted, side="right"))
    if wanted == 0 or cut == len(sizes) or (cut and totals[cut - 1] == wanted):
        return np.arange(cut)
    swappable = _by_use_in_a_swap(sizes, cut)
    step = int(np.gcd.reduce(sizes))
    for width in SWAP_WIDTHS:
        window = np.sort(swappable[:width])
        kept = np.setdiff1d(np.arange(cut), window, assume_unique=True)
        missing = wanted - int(sizes[kept].sum())
        picked = window[_nearest_sum(sizes[window].tolist(), missing, may_be_empty=len(kept) > 0)]
        if 2 * abs(sizes[picked].sum() - missing) <= step or width >= len(sizes):
            break
    return np.concatenate([kept, picked])


def take_both(sizes: IntArray, first: int, second: int) -> tuple[list[int], list[int]] | None:
    """Two separate lists of positions in `sizes` with exactly these sums; early ones first."""
    if len(sizes) * (first + 1) * (second + 1) > MOST_JOINT_CELLS:
        return None
    # reachable[i, a, b] says whether sizes[:i] has two separate subsets that add up to a and b.
    reachable = np.zeros((len(sizes) + 1, first + 1, second + 1), dtype=bool)
    reachable[0, 0, 0] = True
    for size, before, after in zip(sizes, reachable, reachable[1:], strict=False):
        after |= before
        after[size:] |= before[:-size]
        after[:, size:] |= before[:, :-size]
    if not reachable[-1, first, second]:
        return None

    for_first, for_second = [], []
    for position in reversed(range(len(sizes))):
        size, before = int(sizes[position]), reachable[position]
        if before[first, second]:
            continue
        if size <= first and before[first - size, second]:
            for_first.append(position)
            first -= size
        else:
            for_second.append(position)
            second -= size
    return for_first, for_second


def _by_use_in_a_swap(sizes: IntArray, cut: int) -> IntArray:
    """All positions: first the nearest to the cut of each size on each side, then the next."""
    by_nearness = np.argsort(np.abs(np.arange(len(sizes)) - cut + 0.5), kind="stable")
    kinds = 2 * sizes[by_nearness] + (by_nearness < cut)
    by_kind = np.argsort(kinds, kind="stable")
    sorted_kinds = kinds[by_kind]
    rank_in_kind = np.empty_like(by_kind)
    rank_in_kind[by_kind] = np.arange(len(sizes)) - np.searchsorted(sorted_kinds, sorted_kinds)
    return by_nearness[np.argsort(rank_in_kind, kind="stable")]


def _nearest_sum(sizes: list[int], wanted: int, may_be_empty: bool) -> list[int]:
    """Subset sum. Bit s of reachable[i] says whether sizes[i:] has a subset that adds up to s."""
    useful = (1 << (wanted + max(sizes) + 1)) - 1
    reachable = [1]
    for size in reversed(sizes):
        reachable.append((reachable[-1] | reachable[-1] << size) & useful)
    reachable.reverse()

    below = (reachable[0] & ((2 << wanted) - 1)).bit_length() - 1
    higher = reachable[0] >> wanted
    above = wanted + (higher & -higher).bit_length() - 1
    prefer_above = above - wanted < wanted - below or (below == 0 and not may_be_empty)
    left = above if higher and prefer_above else below

    picked = []
    for position, size in enumerate(sizes):
        if size <= left and reachable[position + 1] >> (left - size) & 1:
            picked.append(position)
            left -= size
    return picked
