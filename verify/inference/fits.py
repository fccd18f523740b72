"""Ways to reduce a measured curve to the one number that a criterion judges."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import TypeVar

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError, Unresolved
from verify.estimate import Array, Estimate, Measured
from verify.inference.criteria import Criterion
from verify.inference.finding import Finding, Measurement
from verify.inference.plot import Plot, Scale, Series

Axes = tuple[str, str]
"""The labels of x and y: text, with mathematics between dollar signs."""

Shown = TypeVar("Shown", bound=Measurement)

MIN_POINTS = 4  # each half of the window must determine a line
BOUND_FACTOR = 2


@dataclass(frozen=True)
class Slope(Measurement):
    """A fitted slope, which draws the predicted one through the centre of its curve."""

    sign: int = 1
    known: tuple[float, ...] = ()  # the logarithm of the factor that was divided out

    def decay(self) -> Slope:
        """The same fit, read as a rate of decay."""
        law_value = None if self.law_value is None else -self.law_value
        quantity = self.quantity.replace("slope", "decay rate")
        return replace(
            self, estimate=-self.estimate, sign=-self.sign, law_value=law_value, quantity=quantity
        )

    def as_the_law(self, *, margin: float) -> Finding:
        """Hold the slope to that of the law on the same window."""
        if self.law_value is None:
            raise InputError("give the fit a `law` to be compared with")
        return self.within(self.law_value, margin=margin)

    def _drawn_against(self, criterion: Criterion) -> Measurement:
        assert self.plot is not None
        curve = self.plot.series[0]
        x, y = _scaled(curve.x, self.plot.x_scale), _scaled(curve.y, self.plot.y_scale)
        shape = self.sign * criterion.target * x + self.known
        line = shape + np.mean(y - shape)
        with np.errstate(over="ignore"):
            heights = np.exp(line) if self.plot.y_scale == "log" else line
        return self.beside("predicted slope", curve.x, heights, "prediction")


@dataclass(frozen=True)
class Level(Measurement):
    """A value read off a curve, which draws the predicted one as a horizontal line."""

    span: tuple[float, ...] = field(default=())

    def _drawn_against(self, criterion: Criterion) -> Measurement:
        return self.beside("prediction", self.span, criterion.target, "prediction")


def measurement(value: Measured, quantity: str = "value") -> Measurement:
    """A number that needs no fit."""
    return Measurement(Estimate.of(value), quantity)


def fit_power(
    x: ArrayLike,
    y: Measured,
    axes: Axes = ("$x$", "$y$"),
    *,
    over: ArrayLike | None = None,
    bend: ArrayLike | None = None,
    law: Measured | None = None,
) -> Slope:
    """The exponent p of y ≈ C x^p, or more fully of y ≈ C x^p · over · exp(c · bend).

    `over` is a known factor, such as a logarithm. `bend` is the known shape of the leading
    correction, such as the step in an expansion in powers of it; its coefficient is fitted.
    `law` is the curve that sampled values should follow.
    """
    return _fit_slope(x, y, axes, ("log", "log"), law, over, bend)


def fit_exponential(
    x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$"), *, law: Measured | None = None
) -> Slope:
    """The rate r of y ≈ C exp(r x)."""
    return _fit_slope(x, y, axes, ("linear", "log"), law)


def fit_line(
    x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$"), *, law: Measured | None = None
) -> Slope:
    """The slope m of y ≈ c + m x."""
    return _fit_slope(x, y, axes, ("linear", "linear"), law)


def fit_limit(x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$")) -> Level:
    """The limit of y as x → 0, for a y that approaches it in proportion to x."""
    x, y = _curve(x, y, MIN_POINTS)
    limit = _coefficient([x], y, index=0)
    return _level(limit, f"limit of {axes[1]}", x, y, axes)


def agreement(
    x: ArrayLike, y: Measured, expected: Measured, axes: Axes = ("$x$", "$y$"), *, scale: Measured
) -> Measurement:
    """The largest |y − expected| along a curve, as a fraction of a declared `scale`."""
    x, y = _curve(x, y, 1)
    expected = Estimate.of(expected) + np.zeros(len(x))
    worst = abs((y - expected) / scale).largest()
    plot = curve(x, y, axes)
    found = Measurement(worst, f"relative misfit of {axes[1]}", plot, _range(x, axes))
    return _with_floor(
        found.beside("expected", x, expected, "law" if expected.bounds else "prediction"), x, y
    )


def bound_excess(
    x: ArrayLike, y: Measured, shape: Measured, axes: Axes = ("$x$", "$y$")
) -> Measurement:
    """An out-of-sample test of y ≤ C · shape, to be held `at_most(lv.BOUND_FACTOR)`.

    C is the smallest constant that serves on the first half of the points, in the order given.
    The result is the largest y / (C · shape) on the second half.
    """
    x, y = _curve(x, y, MIN_POINTS)
    ratio, half = y / shape, len(x) // 2
    constant = ratio[:half].largest()
    plot = curve(x, y, axes)
    fitted = {"$C$": float(constant.value), **_range(x, axes)}
    found = Measurement(
        (ratio[half:] / constant).largest(), f"{axes[1]} over its bound", plot, fitted
    )
    return found.beside("bound", x, Estimate.of(shape).value * constant.value, "prediction")


def bracket(
    x: ArrayLike,
    lower: Estimate,
    y: Measured,
    upper: Estimate,
    axes: Axes = ("$x$", "$y$"),
    *,
    scale: Measured,
) -> Measurement:
    """How far y strays outside [lower, upper] at worst, as a fraction of `scale`; negative inside."""
    x, y = _curve(x, y, 1)
    worst = (Estimate.of([lower - y, y - upper]) / scale).largest()
    found = Measurement(worst, f"overshoot of {axes[1]}", curve(x, y, axes), _range(x, axes))
    return found.beside("lower bound", x, lower).beside("upper bound", x, upper)


def curve(x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$")) -> Plot:
    """A picture of y against x, on logarithmic axes where they span a wide range."""
    x, y = _curve(x, y, 1)
    return Plot(*axes, _natural_scale(x), _natural_scale(y.value), (Series.of("measured", x, y),))


def largest(x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$")) -> Level:
    """The largest value along a curve."""
    x, y = _curve(x, y, 1)
    return _level(y.largest(), f"largest {axes[1]}", x, y, axes)


def smallest(x: ArrayLike, y: Measured, axes: Axes = ("$x$", "$y$")) -> Level:
    """The smallest value along a curve."""
    x, y = _curve(x, y, 1)
    return _level(-(-y).largest(), f"smallest {axes[1]}", x, y, axes)


def _fit_slope(
    x: ArrayLike,
    y: Measured,
    axes: Axes,
    scales: tuple[Scale, Scale],
    law: Measured | None,
    over: ArrayLike | None = None,
    bend: ArrayLike | None = None,
) -> Slope:
    x, y = _curve(x, y, MIN_POINTS + (bend is not None))
    if scales[0] == "log" and np.any(x <= 0):
        raise InputError("a power law needs positive values of x")
    if scales[1] == "log" and np.any(lost := ~(y.value > y.error)):
        first = int(np.argmax(lost))
        raise Unresolved(
            f"{lost.sum()} of {len(x)} points cannot be told from zero (the first is "
            f"{y.value[first]:.2g} ± {y.error[first]:.2g}), so a fit would measure their error"
        )

    known = np.zeros(len(x)) if over is None else np.log(over)

    def slope_of(values: Estimate) -> Estimate:
        heights = values.apply(np.log) - known if scales[1] == "log" else values
        return _coefficient(
            [_scaled(x, scales[0]), *([] if bend is None else [bend])], heights, index=1
        )

    plot = Plot(*axes, *scales, (Series.of("measured", x, y),))
    slope = Slope(
        slope_of(y), f"slope of {axes[1]} in {axes[0]}", plot, _range(x, axes), known=tuple(known)
    )
    if law is not None:
        slope = replace(slope, law_value=float(slope_of(Estimate.of(law)))).beside(
            "law", x, law, "law"
        )
    return _with_floor(slope, x, y)


def _coefficient(regressors: list[ArrayLike], y: Estimate, index: int) -> Estimate:
    """The least-squares intercept (index 0), or the coefficient of the first regressor (index 1).

    A coefficient is a weighted sum of the points, so their errors pass through it exactly, with
    their correlations. The residuals' standard error would be wrong here, and is not used. A curve
    without sampling noise also gets a "window" error: how far the fit moves on either half of it.
    """
    x = np.array(regressors, dtype=float).T
    whole = y.weighted_sum(_weights(x)[index])
    if y.replicates is not None:
        return whole
    half = (len(x) + 1) // 2
    halves = [
        _weights(x[part])[index] @ y.value[part] for part in (slice(half), slice(-half, None))
    ]
    return whole.widened("window", max(abs(fit - whole.value) for fit in halves))


def _weights(x: Array) -> Array:
    """The weight of each point in the intercept and in each column's coefficient: (1 + k, n)."""
    from statsmodels.regression.linear_model import OLS

    centres, spreads = x.mean(axis=0), np.ptp(x, axis=0)
    design = np.column_stack([np.ones(len(x)), (x - centres) / spreads])
    weights = OLS(np.eye(len(x)), design).fit().params
    slopes = weights[1:] / spreads[:, None]
    return np.vstack([weights[0] - centres @ slopes, slopes])


def _curve(x: ArrayLike, y: Measured, fewest: int) -> tuple[Array, Estimate]:
    x, y = np.asarray(x, dtype=float), Estimate.of(y)
    if x.ndim != 1 or y.value.shape != x.shape:
        raise InputError(f"x and y must be lists of one length, not {x.shape} and {y.value.shape}")
    if len(x) < fewest:
        raise InputError(f"this needs at least {fewest} points, not {len(x)}")
    if not (np.all(np.diff(x) > 0) or np.all(np.diff(x) < 0)) or not np.isfinite(x).all():
        raise InputError("x must be finite, and strictly increasing or decreasing")
    return x, y


def _level(value: Estimate, quantity: str, x: Array, y: Estimate, axes: Axes) -> Level:
    plot = Plot(*axes, _natural_scale(x), "linear", (Series.of("measured", x, y),))
    return _with_floor(Level(value, quantity, plot, _range(x, axes), span=tuple(x)), x, y)


def _with_floor(found: Shown, x: Array, y: Estimate) -> Shown:
    floor = y.bounds.get("sampling floor")
    return found if floor is None else found.beside("sampling floor", x, floor, "floor")


def _range(x: Array, axes: Axes) -> dict[str, tuple[float, float]]:
    return {axes[0]: (float(x.min()), float(x.max()))}


def _scaled(values: ArrayLike, scale: Scale) -> Array:
    return np.log(values) if scale == "log" else np.asarray(values, dtype=float)


def _natural_scale(values: Array) -> Scale:
    return "log" if values.min() > 0 and values.max() >= 8 * values.min() else "linear"
