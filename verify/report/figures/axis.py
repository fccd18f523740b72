"""An axis: its limits and its ticks."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from verify.estimate import Array
from verify.inference.plot import Scale
from verify.report import numbers

_PADDING = 0.06
_LARGEST = 1e300  # so that a span cannot overflow


@dataclass(frozen=True)
class Axis:
    """`low` and `high` are decimal logarithms on a log scale."""

    scale: Scale
    low: float
    high: float

    @classmethod
    def around(cls, values: ArrayLike, scale: Scale) -> Axis:
        """The axis that holds the values, leaving out those that a log scale cannot show."""
        places = _places(values, scale)
        places = places[np.isfinite(places)]
        low, high = (float(places.min()), float(places.max())) if places.size else (0.0, 0.0)
        # A flat curve is drawn flat: its rounding errors are not magnified to fill the frame.
        least = 0.01 if scale == "log" else (0.002 * max(-low, high) or 1.0)
        padding = max(_PADDING * (high - low), (least - (high - low)) / 2, 1 / _LARGEST)
        return cls(scale, low - padding, high + padding)

    def fractions(self, values: ArrayLike) -> Array:
        """How far along the axis each value lies: −∞ if it is not positive on a log scale."""
        return (_places(values, self.scale) - self.low) / (self.high - self.low)

    def ticks(self, most: int) -> dict[float, str]:
        """About `most` round values or fewer, with their labels as prose."""
        if self.scale == "linear":
            return self._labelled(_round_values(self.low, self.high, most))
        if self.high - self.low > 2:
            decades = _round_values(self.low, self.high, most, integer=True)
            return self._labelled([10.0**n for n in decades if abs(n) < 308], powers=True)
        decades = list(range(max(math.floor(self.low), -307), min(math.ceil(self.high), 308)))
        # Over more than a decade, evenly spaced values would crowd at the upper end.
        fewest = 1 if self.high - self.low > 1 else 3
        for steps in ((1, 2, 5), (1, 3), (1,)):
            found = self._labelled([step * 10.0**n for n in decades for step in steps])
            if fewest <= len(found) <= most:
                return found
        return self._labelled(_round_values(10**self.low, 10 ** min(self.high, 308), most - 1))

    def minor_ticks(self) -> Array:
        """The multiples of each power of ten, on a log scale of a few decades."""
        if self.scale == "linear" or not 0.5 < self.high - self.low < 6:
            return np.empty(0)
        decades = np.arange(math.floor(self.low), self.high)
        places = np.add.outer(decades, np.log10(np.arange(1, 10)))
        return np.asarray(10 ** places[(self.low < places) & (places < self.high)])

    def _labelled(self, values: list[float], powers: bool = False) -> dict[float, str]:
        inside = [value for value in values if 0 <= self.fractions(value) <= 1]
        written = numbers.powers_of_ten(inside) if powers else numbers.aligned(inside)
        return {value: f"${label}$" for value, label in zip(inside, written, strict=True)}


def _places(values: ArrayLike, scale: Scale) -> Array:
    bounded: Array = np.clip(np.asarray(values, dtype=float), -_LARGEST, _LARGEST)
    with np.errstate(divide="ignore"):
        return np.log10(np.maximum(bounded, 0)) if scale == "log" else bounded


def _round_values(low: float, high: float, most: int, integer: bool = False) -> list[float]:
    # Matplotlib takes any span below 1e-13 for a point, so it is given one of order 1.
    unit = 1.0 if integer else 10.0 ** math.floor(math.log10(high - low))
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=integer, min_n_ticks=3 - integer)
    return [round(float(tick), 9) * unit for tick in locator.tick_values(low / unit, high / unit)]
