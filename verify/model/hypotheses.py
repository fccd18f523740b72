"""The hypotheses of the theorems, judged on a model.

Each is first tried symbolically, and then on sampled points, most of them very far out.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import sympy

from verify.errors import Unresolved
from verify.estimate import Array
from verify.model.algebra import degree
from verify.model.critical import NotIsolated
from verify.model.evaluation import precise_function
from verify.model.growth import upper_order
from verify.model.landmarks import scattered
from verify.model.landscape import landscape
from verify.model.model import Model
from verify.model.newton import balanced_spectrum
from verify.model.notation import describe_point
from verify.model.probes import far_points, zero_of
from verify.model.validity import why_unconfined

Method = Literal["symbolic", "sampled"]

_TREND = 1.5  # a change by this factor from each radius to the next is taken to go on for ever
_NOISE = 1e-90  # what cancellation leaves of a zero, in 120 digits


@dataclass(frozen=True)
class Judgement:
    """`reason` is a clause in plain text. `witness` is a point that shows a violation."""

    status: Literal["holds", "violated", "undecided"]
    method: Method
    reason: str
    witness: tuple[float, ...] | None = None


@lru_cache(maxsize=1024)
def judge(model: Model, hypothesis: str) -> Judgement:
    """Whether the model meets one of the `HYPOTHESES`."""
    with np.errstate(all="ignore"):
        return HYPOTHESES[hypothesis](model)


def _coercive(model: Model) -> Judgement:
    if (reason := why_unconfined(model)) is not None:
        return Judgement("violated", "symbolic" if model.is_quadratic else "sampled", reason)
    if _is_convex_by_form(model):
        return Judgement("holds", "symbolic", "V is strongly convex far out")
    return Judgement("holds", "sampled", "V grows along every ray tried")


def _convex_at_infinity(model: Model) -> Judgement:
    if _is_convex_by_form(model):
        return Judgement("holds", "symbolic", "the leading terms of ∇²V are positive definite")
    points, hessians = _far_hessians(model)
    return _bounded_below(model, "the least eigenvalue of ∇²V", points, _least_eigenvalue(hessians))


def _lipschitz_gradient(model: Model) -> Judgement:
    if model.is_quadratic or _is_bounded_by_form(model.hessian, model):
        return Judgement("holds", "symbolic", "every term of ∇²V is bounded")
    return _bounded_above(model, "∇²V", model.hessian, *_far_hessians(model))


def _nondegenerate_minima(model: Model) -> Judgement:
    try:
        wells = landscape(model)
    except Unresolved as error:
        if isinstance(error, NotIsolated) and error.minimum is not None:
            return _violated(model, "sampled", "the minima are not isolated around", error.minimum)
        return Judgement("undecided", "sampled", str(error))
    if wells.degenerate.any():
        point = wells.minima[wells.degenerate][0]
        return _violated(model, "sampled", "∇²V is singular at the minimum", point)
    method: Method = "symbolic" if model.is_quadratic else "sampled"
    return Judgement("holds", method, "∇²V is positive definite at every minimum")


def _bounded_sigma(model: Model) -> Judgement:
    if _is_bounded_by_form(model.sigma, model):
        return Judgement("holds", "symbolic", "every term of σ is bounded")
    return _bounded_above(model, "σ", model.sigma, *_far_sigmas(model))


def _elliptic_sigma(model: Model) -> Judgement:
    if not model.sigma.free_symbols:
        origin = np.zeros(model.dimension)
        regular = np.linalg.matrix_rank(model.sigma_at(origin)) == model.dimension
        if regular or model.sigma.det() != 0:
            return Judgement("holds", "symbolic", "σ is constant and invertible")
        return _violated(model, "symbolic", "σ is singular everywhere, as at", origin)
    if (point := _singular_point(model)) is not None:
        return _violated(model, "sampled", "σ is singular at", point)
    points, sigmas = _far_sigmas(model)
    finite = np.isfinite(sigmas).all(axis=(-2, -1))
    values = np.linalg.svd(np.where(finite[..., None, None], sigmas, 0), compute_uv=False)
    least = np.where(values[..., -1] > 1e-14 * values[..., 0], values[..., -1], np.nan)
    # Each row and column bounds it from above, also where rounding hides it.
    lengths = np.minimum(*(np.linalg.norm(sigmas, axis=axis) for axis in (-1, -2))).min(axis=-1)
    return _bounded_below(model, "the least singular value of σ", points, np.fmin(least, lengths))


HYPOTHESES: dict[str, Callable[[Model], Judgement]] = {
    "coercive": _coercive,
    "convex_at_infinity": _convex_at_infinity,
    "lipschitz_gradient": _lipschitz_gradient,
    "nondegenerate_minima": _nondegenerate_minima,
    "bounded_sigma": _bounded_sigma,
    "elliptic_sigma": _elliptic_sigma,
}


def _is_bounded_by_form(matrix: sympy.Matrix, model: Model) -> bool:
    return all(upper_order(entry, model.symbols) <= 0 for entry in set(matrix))


def _is_convex_by_form(model: Model) -> bool:
    """Whether ∇²V tends to a positive definite matrix, or is an even polynomial's on a line."""
    if model.dimension == 1 and 2 < degree(model.potential) <= 200:
        polynomial = sympy.Poly(model.potential, *model.symbols)
        order = polynomial.degree()
        return bool(order >= 2 and order % 2 == 0 and polynomial.LC().is_positive)
    limits = []
    for entry in model.hessian:
        constant, rest = entry.as_independent(*model.symbols, as_Add=True)
        if upper_order(sympy.expand_mul(rest, deep=False), model.symbols) >= 0:
            return False
        limits.append(float(constant))
    return bool(balanced_spectrum(np.reshape(limits, model.hessian.shape))[0][0] > 1e-14)


def _singular_point(model: Model) -> Array | None:
    sigma = model.sigma
    if sigma.is_lower or sigma.is_upper:
        factors = list(dict.fromkeys(sigma.diagonal()))
    elif model.dimension <= 3:
        factors = [sigma.det(method="laplace")]
    else:
        points = scattered(sigma, model.symbols)[:1000]
        signs = np.linalg.slogdet(model.sigma_at(points))[0]
        if not np.any(changed := signs * signs[0] <= 0):
            return None
        low, high = points[0], points[changed.argmax()]
        for _ in range(60):
            middle = (low + high) / 2
            same = np.linalg.slogdet(model.sigma_at(middle))[0] * signs[0] > 0
            low, high = (middle, high) if same else (low, middle)
        return np.asarray(high)
    zeros = (zero_of(factor, model) for factor in factors)
    return next((point for point in zeros if point is not None), None)


@lru_cache(maxsize=1)
def _far_hessians(model: Model) -> tuple[Array, Array]:
    points = far_points([model.potential], model)
    hessians = [[model.precise_derivatives(point)[1] for point in ray] for ray in points]
    return points.astype(float), np.array(hessians)


@lru_cache(maxsize=1)
def _far_sigmas(model: Model) -> tuple[Array, Array]:
    points, sigma_at = far_points(model.sigma, model), precise_function(model.symbols, model.sigma)
    sigmas = np.array([[sigma_at(point).astype(float) for point in ray] for ray in points])
    return points.astype(float), sigmas.reshape(*points.shape, model.dimension)


def _least_eigenvalue(hessians: Array) -> Array:
    """λ_min where rounding leaves it visible, and otherwise the bound min_i ∂_ii V."""
    values, basis = balanced_spectrum(hessians)
    inverse = np.nan_to_num((basis / values[..., None, :]) @ np.swapaxes(basis, -1, -2))
    lowest = np.linalg.eigvalsh(np.nan_to_num(hessians, posinf=0, neginf=0))[..., 0]
    least = np.where(
        values[..., 0] > 0, 1 / np.linalg.eigvalsh(inverse)[..., -1], np.minimum(lowest, 0)
    )
    visible = (np.abs(values[..., 0]) > 1e-12) & np.isfinite(hessians).all(axis=(-2, -1))
    diagonal = np.diagonal(hessians, axis1=-2, axis2=-1).min(axis=-1)
    return np.asarray(np.where(visible, least, diagonal))


def _bounded_above(
    model: Model, name: str, matrix: sympy.Matrix, points: Array, values: Array
) -> Judgement:
    sizes = np.abs(values).max(axis=(-2, -1))
    near, far, farthest = np.fmax.reduce(sizes, axis=0)
    if farthest >= _TREND * far and far >= _TREND * near > _NOISE:
        ray = np.nanargmax(sizes[:, 0])
        polynomial = all(degree(entry) < np.inf for entry in matrix)
        size = f"reaches {near:.3g}" if np.isfinite(near) else "exceeds 1e+308"
        reason = f"{name} is unbounded: it {size} at"
        return _violated(model, "symbolic" if polynomial else "sampled", reason, points[ray, 0])
    if farthest <= _TREND * max(near, far, _NOISE) < np.inf:
        return Judgement("holds", "sampled", f"{name} stays bounded along every ray tried")
    return Judgement("undecided", "sampled", f"{name} shows no steady trend far out")


def _bounded_below(model: Model, name: str, points: Array, values: Array) -> Judgement:
    values = np.where(np.abs(values) < _NOISE, 0, values)
    near, far, farthest = np.fmin.reduce(values, axis=0)
    falling = _TREND * farthest <= far and _TREND * far <= near < np.inf
    if falling or max(far, farthest) <= 0:
        radius = 0 if falling or near <= 0 else 1
        ray = np.nanargmin(values[:, radius])
        reason = f"{name} does not stay above any c > 0 far out: it is {values[ray, radius]:.3g} at"
        return _violated(model, "sampled", reason, points[ray, radius])
    if _TREND * farthest >= min(near, far) > 0:
        return Judgement("holds", "sampled", f"{name} stays above {min(far, farthest):.3g} far out")
    return Judgement("undecided", "sampled", f"{name} shows no steady trend far out")


def _violated(model: Model, method: Method, reason: str, point: Array) -> Judgement:
    where = describe_point(model.variables, point)
    return Judgement("violated", method, f"{reason} {where}", tuple(point.tolist()))
