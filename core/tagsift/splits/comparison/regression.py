"""The model that judges a split: a polynomial in the inputs, by least squares."""

import math
from dataclasses import dataclass

import numpy as np
from sklearn.linear_model import RidgeCV
from sklearn.preprocessing import PolynomialFeatures

from tagsift.arrays import FloatArray, IntArray
from tagsift.splits.scaling import z_scores

PENALTIES = np.logspace(-9, 2, 23)  # times the terms' mean sum of squares per row or term
RANK_TOLERANCE = 1e-9  # above the rounding of z-scores, so that collinear inputs stay collinear


@dataclass(frozen=True)
class Regression:
    terms: FloatArray
    """Shape (rows, terms), without the constant."""
    target: FloatArray

    @staticmethod
    def of(inputs: FloatArray, target: FloatArray, degree: int) -> "Regression":
        points = z_scores(inputs)
        if points.any():
            points = points[:, points.any(axis=0)]
        if degree > 1:
            powers = PolynomialFeatures(degree, include_bias=False).fit_transform(points)
            points = z_scores(np.ascontiguousarray(powers.T))
        return Regression(points, target)

    def needs_penalty(self, row_count: int) -> bool:
        """Whether the coefficients, the constant among them, outnumber the rows."""
        return self.terms.shape[1] + 1 > row_count > 1

    def predict(self, train: IntArray, rows: IntArray) -> FloatArray:
        """Fit on the rows `train`, and predict `rows`."""
        terms, target = self.terms[train], self.target[train]
        centre, level = terms.mean(axis=0), target.mean()
        terms -= centre
        if self.needs_penalty(len(train)):
            ridge = RidgeCV(PENALTIES * terms.shape[1]).fit(terms, target - level)
            coefficients = ridge.coef_
        else:
            coefficients = np.linalg.lstsq(terms, target - level, rcond=RANK_TOLERANCE)[0]
        return np.asarray(level + (self.terms[rows] - centre) @ coefficients)


def term_count(input_count: int, degree: int) -> int:
    return math.comb(input_count + degree, degree) - 1


def fit_seconds(row_count: int, terms: int) -> float:
    """About how long one fit takes on one core."""
    smaller = min(row_count, terms)
    return 2e-4 + row_count * terms * (1e-8 + 2e-10 * smaller)
