"""The two baselines of the prediction benchmark. Each fits on the first rows and runs free."""

import numpy as np
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, KFold

from tagsift.arrays import FloatArray

PENALTIES = 10.0 ** np.arange(-2, 6)


def lagged_ridge(inputs: FloatArray, target: FloatArray, split: int, lags: int) -> FloatArray:
    """Ridge on lags 0 to `lags` of every input, its penalty by unshuffled 5-fold error."""
    padded = np.vstack([np.repeat(inputs[:1], lags, axis=0), inputs])
    lagged = np.hstack([padded[lags - lag : len(padded) - lag] for lag in range(lags + 1)])
    rows = np.arange(lags, split)
    rows = rows[~np.isnan(target[rows])]
    search = GridSearchCV(
        Ridge(), {"alpha": PENALTIES}, cv=KFold(5), scoring="neg_mean_squared_error"
    )
    return search.fit(lagged[rows], target[rows]).predict(lagged[split:])


def frols(inputs: FloatArray, target: FloatArray, split: int, lags: int) -> FloatArray:
    advanced = np.vstack([inputs[1:], inputs[-1:]])  # it has no lag 0
    center = np.nanmean(target[:split])
    outputs = (held(target) - center)[:, None]
    model = fitted_frols(advanced[:split], outputs[:split], min(lags, 20))
    start = split - model.max_lag
    simulated = model.predict(X=advanced[start:], y=outputs[start:split])
    return simulated[model.max_lag :, 0] + center


def fitted_frols(inputs: FloatArray, outputs: FloatArray, lags: int):
    """SysIdentPy's FROLS: degree 1, two past outputs, up to 15 terms by BIC."""
    from sysidentpy.basis_function import Polynomial
    from sysidentpy.model_structure_selection import FROLS
    from sysidentpy.parameter_estimation import LeastSquares

    count = inputs.shape[1]
    model = FROLS(
        ylag=2,
        xlag=lags if count == 1 else [list(range(1, lags + 1))] * count,
        order_selection=True,
        n_info_values=15,
        info_criteria="bic",
        estimator=LeastSquares(),
        basis_function=Polynomial(degree=1),
    )
    model.fit(X=inputs, y=outputs)
    return model


def held(values: FloatArray) -> FloatArray:
    """Gaps hold the last value; a gap at the start takes the first."""
    present = ~np.isnan(values)
    latest = np.maximum.accumulate(np.where(present, np.arange(len(values)), np.argmax(present)))
    return values[latest]


def standardized(columns: list[FloatArray], split: int) -> FloatArray:
    """Shape (rows, inputs), gaps held, z-scored on the first rows."""
    inputs = np.column_stack([held(column) for column in columns])
    spread = inputs[:split].std(axis=0)
    return (inputs - inputs[:split].mean(axis=0)) / np.where(spread > 0, spread, 1)
