"""Checks on the arguments that laws and paths have in common."""

from __future__ import annotations

import math
from numbers import Real

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.estimate import Array


def positive(name: str, value: float, *, or_zero: bool = False) -> float:
    """`value` as a float, if it is a finite number above zero."""
    if not isinstance(value, Real) or not math.isfinite(value):
        raise InputError(f"{name} must be a finite number, not {value!r}")
    if value < 0 or (value == 0 and not or_zero):
        raise InputError(f"{name} must be {'zero or more' if or_zero else 'positive'}, not {value}")
    return float(value)


def whole_number(name: str, value: float) -> int:
    """`value` as an integer, if it is one of 1, 2, 3, …"""
    if positive(name, value) % 1:
        raise InputError(f"{name} must be a whole number, not {value}")
    return int(value)


def as_level(a: float) -> float:
    """A noise level at which laws can be computed: its powers must not overflow."""
    if not 1e-50 <= positive("the noise level a", a) <= 1e50:
        raise InputError(f"the noise level a must lie between 1e-50 and 1e50, not {a:g}")
    return float(a)


def finite_array(name: str, values: ArrayLike) -> Array:
    try:
        if np.iscomplexobj(values):
            raise TypeError("it holds complex ones")
        array = np.asarray(values, dtype=float)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be an array of real numbers: {error}") from None
    if array.size == 0:
        raise InputError(f"{name} is empty")
    if not np.isfinite(array).all():
        raise InputError(f"{name} holds NaN or an infinite value")
    return array


def as_times(times: ArrayLike) -> Array:
    """Times as a vector: at least one, none negative, in increasing order."""
    array = np.atleast_1d(finite_array("times", times))
    if array.ndim != 1:
        raise InputError(f"times must be a list of numbers, not an array of shape {array.shape}")
    if np.any(np.diff(array) < 0):
        raise InputError("times must be sorted in increasing order")
    if array[0] < 0:
        raise InputError(f"times must not be negative, but the first is {array[0]:g}")
    return array


def as_point(point: ArrayLike, dimension: int, name: str = "start") -> Array:
    array = np.atleast_1d(finite_array(name, point))
    if array.shape != (dimension,):
        raise InputError(f"{name} must have {dimension} coordinate(s), not shape {array.shape}")
    return array


def as_points(name: str, points: ArrayLike) -> Array:
    """Points as an array of shape (n, d)."""
    array = finite_array(name, points)
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must have shape (n,) or (n, d), not {array.shape}")
    return array.reshape(len(array), -1)
