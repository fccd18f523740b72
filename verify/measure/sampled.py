"""Quantities measured on simulated paths, with their sampling errors."""

from __future__ import annotations

from itertools import product

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtr

from verify.errors import InputError, Unresolved
from verify.estimate import BATCHES, Array, Estimate
from verify.laws.density import common_mesh
from verify.laws.gaussian import Gaussian
from verify.laws.points import Points
from verify.model.arguments import finite_array
from verify.transport.distance import Law, as_density
from verify.transport.exact import as_points, signed_norm, transport_cost

_LATTICE = {1: 128, 2: 22}  # nodes along each axis
_FLOOR_BATCHES = 4


def path_mean(values: ArrayLike) -> Estimate:
    """The mean over the last axis, which holds one value for each independent path."""
    return Estimate.from_batches(_batch_means(finite_array("the values", values), axis=-1))


def w1_upper_bound(first: Array, second: Array) -> Estimate:
    """E‖X − X′‖ at each time, for coupled paths (times, paths, d). It is W₁ or more."""
    return path_mean(np.linalg.norm(first - second, axis=-1))


def matched_distance(first: Array, second: Array) -> Estimate:
    """`w1_upper_bound` after POT has paired the paths of each batch anew, at the least cost.

    It is still W₁ or more, and equals W₁ if the coupling keeps the paths in order on a line.
    """
    pairs = zip(_in_batches(first, axis=1), _in_batches(second, axis=1), strict=True)
    costs = [[transport_cost(x[:, t], y[:, t]) for t in range(len(first))] for x, y in pairs]
    return Estimate.from_batches(np.array(costs))


def w1_lower_bound(first: Array, second: Array, centre: Array | None = None) -> Estimate:
    """|E f(X) − E f(X′)| at each time, for a 1-Lipschitz f, which is W₁ or less.

    f is the best linear function or, if `centre` is given, the distance to it.
    """
    if centre is not None:
        first, second = (
            np.linalg.norm(x - centre, axis=-1, keepdims=True) for x in (first, second)
        )
    means = _batch_means(first - second, axis=-2)
    return Estimate.from_batches(means, lambda mean: np.linalg.norm(mean, axis=-1))


def draw(law: Law, paths: int, seed: int) -> Array:
    """Independent samples of a law, one for each path: (paths, d)."""
    random = np.random.default_rng(seed)
    if isinstance(law, Points):
        return random.choice(law.points, paths, p=law.weights)
    if isinstance(law, Gaussian):
        return random.multivariate_normal(law.mean, law.covariance, paths, method="cholesky")
    mesh = common_mesh([density := as_density(law)], fineness=32 / law.dimension**2)
    cells = random.permutation(
        np.repeat(np.arange(len(mesh.points)), random.multinomial(paths, density.masses(mesh)))
    )
    return np.asarray(
        mesh.points[cells]
        + (random.random((paths, law.dimension)) - 0.5) * mesh.spacings[cells] @ mesh.frame.T
    )


def sample_distance(samples: ArrayLike, law: Law) -> Estimate:
    """W₁ between the law of independent samples and a given law, through POT, in d ≤ 2.

    Unlike `w1`, it estimates the distance of the law behind the samples: its error includes their
    sampling floor. Both laws are shared out linearly among the nodes of one lattice, and a coarser
    lattice gives the error of doing so.
    """
    points = as_points("the samples", samples)
    if points.shape[1] != law.dimension:
        raise InputError(
            f"the samples have dimension {points.shape[1]}, and the law {law.dimension}"
        )
    if law.dimension > 2:
        raise Unresolved("above d = 2 the empirical W₁ is mostly floor: bracket it instead")
    frame = np.eye(1) if law.dimension == 1 else as_density(law).frame
    batches = _in_batches(points @ frame, axis=0)
    size = _LATTICE[law.dimension]

    nodes, shares, target = _on_lattice(batches, law, size)
    found = Estimate.from_batches(shares, lambda mean: signed_norm(nodes, mean - target))
    pooled = shares.mean(axis=0)
    floor = np.mean(
        [signed_norm(nodes, batch - pooled) for batch in shares[:_FLOOR_BATCHES]]
    ) / np.sqrt(BATCHES - 1)

    nodes, shares, target = _on_lattice(batches.reshape(1, -1, law.dimension), law, size * 2 // 3)
    found = found.widened("sampling floor", floor).widened(
        "grid", signed_norm(nodes, shares[0] - target) - found.value
    )
    return found + Estimate(0.0, law.on_line.bounds) if law.dimension == 1 else found


def _on_lattice(batches: Array, law: Law, size: int) -> tuple[Array, Array, Array]:
    """A lattice that follows both laws' quantiles, and on it the masses of each batch and `law`."""
    rough = _cells(law, [np.empty(0)] * law.dimension)
    levels = ndtr(np.linspace(-3.3, 3.3, size - 2))
    axes = []
    for sampled, exact in zip(batches.reshape(-1, law.dimension).T, rough.points.T, strict=True):
        some = sampled[:8192]
        both = (
            np.concatenate([some, exact]),
            np.concatenate([np.full(len(some), 1 / len(some)), rough.weights]),
        )
        inner = np.quantile(both[0], levels, weights=both[1], method="inverted_cdf")
        axes.append(
            np.unique([min(sampled.min(), exact.min()), *inner, max(sampled.max(), exact.max())])
        )
    nodes = np.array(list(product(*axes)))
    return (
        nodes,
        np.array([_shared_out(Points(batch), axes) for batch in batches]),
        _shared_out(_cells(law, axes), axes),
    )


def _cells(law: Law, axes: list[Array]) -> Points:
    """The law, in its own frame, as small cells that no line of the lattice crosses."""
    if isinstance(law, Points):
        return (
            law
            if law.weights is not None
            else Points(law.points, np.full(len(law.points), 1 / len(law.points)))
        )
    if law.dimension == 1:
        edges = np.union1d(law.on_line.subdivided(4).knots, axes[0])
        return Points(
            (edges[1:, None] + edges[:-1, None]) / 2, np.maximum(np.diff(law.on_line.cdf(edges)), 0)
        )
    density = as_density(law)
    cuts = [
        np.union1d(*pair) for pair in zip(common_mesh([density], 3).half_nodes, axes, strict=True)
    ]
    centres = np.stack(
        np.meshgrid(*[(c[1:] + c[:-1]) / 2 for c in cuts], indexing="ij"), axis=-1
    ).reshape(-1, 2)
    weights = np.outer(*map(np.diff, cuts)).ravel() * np.exp(
        density.floor - density.energy(centres @ density.frame.T)
    )
    return Points(centres, weights / weights.sum())


def _shared_out(law: Points, axes: list[Array]) -> Array:
    """Each point's mass, shared among the corners of its cell so that its mean is kept."""
    shape = tuple(map(len, axes))
    positions = np.array(
        [
            np.interp(x, axis, np.arange(len(axis)))
            for x, axis in zip(law.points.T, axes, strict=True)
        ]
    )
    lower = np.minimum(positions.astype(int), np.array(shape)[:, None] - 2)
    masses = np.zeros(np.prod(shape))
    for corner in product((0, 1), repeat=len(axes)):
        nodes = lower + np.array(corner)[:, None]
        shares = (1 - np.abs(positions - nodes)).prod(axis=0) * (
            1 if law.weights is None else law.weights
        )
        masses += np.bincount(np.ravel_multi_index(tuple(nodes), shape), shares, len(masses))
    return np.asarray(masses / masses.sum())


def _in_batches(values: Array, axis: int) -> Array:
    """The paths along `axis`, dealt into equal batches: (BATCHES, paths of a batch, ...)."""
    values = np.moveaxis(values, axis, 0)
    size = len(values) // BATCHES
    if not size:
        raise InputError(f"a sampling error needs at least {BATCHES} paths, not {len(values)}")
    return values[: size * BATCHES].reshape(BATCHES, size, *values.shape[1:])


def _batch_means(values: Array, axis: int) -> Array:
    return np.asarray(_in_batches(values, axis).mean(axis=1))
