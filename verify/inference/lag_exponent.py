"""The exponent of a lag under logarithmic cooling."""

from __future__ import annotations

from verify.estimate import Array, Measured
from verify.inference.curves import Axes
from verify.inference.fits import Slope, fit_power
from verify.model.exponents import predicted_decay, unsettled_exponent
from verify.model.model import Model
from verify.model.schedules.cooling import LogCooling


def fit_lag(model: Model, cooling: LogCooling, times: Array, lags: Measured, axes: Axes) -> Slope:
    """The α of lag ≈ C t^(−α) (log t)^(−p), for the p that the model predicts.

    Its error includes the pull of the lag's other terms, where they may not yet have died out.
    """
    clock = times / cooling.time_unit
    fit = fit_power(times, lags, axes, over=predicted_decay(model, cooling.A).logarithm(clock))
    fit = fit.widened("competing terms", unsettled_exponent(model, cooling.A, clock))
    return fit.decay().given(A=cooling.A)
