"""A model's natural units, from which checks derive their noise levels, steps and horizons."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np
from scipy.linalg import eigh

from verify.errors import Unresolved
from verify.estimate import Array
from verify.model.cooling import LogCooling
from verify.model.exponents import is_mirrored
from verify.model.landscape import Landscape, landscape
from verify.model.model import Model
from verify.model.probing import LADDER, half_width, reach

_HARMONIC = (
    0.25  # the relative change of ∇²V or D at which a point's surroundings stop being harmonic
)


@lru_cache(maxsize=64)
def scales(model: Model) -> Scales:
    """The natural units of a model. They follow any rescaling of x, V or σ."""
    return Scales(model, landscape(model))


def law_margin(model: Model) -> float:
    """The margin on an exponent that is fitted to a computed law."""
    return 0.05 if model.dimension == 2 else 0.02


def normal_modes(model: Model, point: Array) -> tuple[Array, Array]:
    """The eigenvalues of D∇²V at a point, rising, and its eigenvectors U, with U Uᵀ = D."""
    diffusion = model.diffusion_at(point)
    try:
        rates, axes = eigh(model.hessian_at(point), np.linalg.inv(diffusion))
    except np.linalg.LinAlgError:
        raise Unresolved(
            f"σ is singular at {point}, so the noise cannot leave that point"
        ) from None
    leading = axes[np.argmax(np.abs(axes), axis=0), np.arange(len(point))]
    return rates, axes * np.sign(leading)  # LAPACK's choice of signs varies between machines


@dataclass(frozen=True, eq=False)
class Scales:
    model: Model
    wells: Landscape

    @property
    def home(self) -> Array:
        """A global minimiser."""
        return np.asarray(self.wells.minima[0])

    @cached_property
    def axes(self) -> Array:
        """The normal modes at `home` as columns, the slowest first."""
        return normal_modes(self.model, self.home)[1]

    @cached_property
    def level(self) -> float:
        """A noise level that feels the whole landscape and crosses its barriers with ease."""
        return float(np.sqrt(2 * max(self.wells.critical_depth, self._harmonic_energy(self.home))))

    @cached_property
    def time(self) -> float:
        """The time in which the process relaxes inside the slowest of the lowest wells."""
        if self.wells.degenerate[0]:
            rise = self.level**2 / 4
            return (
                2
                * (half_width(self.model.energy_at, self.home, self.axes[:, 0], rise) / self.level)
                ** 2
            )
        return float(1 / min(normal_modes(self.model, x)[0][0] for x in self.wells.minimisers))

    @cached_property
    def safe_step(self) -> float:
        """1/L, where L bounds the drift's derivative wherever the law at `level` has mass.

        The Euler scheme is unstable from 2/L on.
        """
        return float(1 / self._drift_rates.max())

    @cached_property
    def roughest(self) -> tuple[Array, float]:
        """Where one Euler step errs most, and a step below which its leading error dominates.

        That error comes from the variation of σ, or from that of the drift if σ is constant.
        """
        if not self.model.sigma.free_symbols:
            return self._bulk[np.argmax(self._drift_rates.round(9))], self.safe_step / 100
        noise_rates = (self.level * self._steepness(self.model.sigma_at)) ** 2
        best = np.argmax(noise_rates)
        rate = max(noise_rates[best], 1 / self.safe_step)
        return self._bulk[best], float(noise_rates[best] / rate**2 / 30)

    @cached_property
    def _bulk(self) -> Array:
        """Points along the normal modes through each minimum, up to well above the barriers."""
        wells = self.wells
        rise = np.max(wells.heights + wells.climbs) + 3 * self.level**2
        return np.vstack(
            [
                point
                + np.linspace(0, reach(self.model.energy_at, point, way, rise - height), 129)[
                    :, None
                ]
                * way
                for point, height in zip(wells.minima, wells.heights, strict=True)
                for way in (*self.axes.T, *-self.axes.T)
            ]
        )

    @cached_property
    def _drift_rates(self) -> Array:
        model = self.model
        return self._steepness(
            lambda x: (model.descent_at(x) + self.level**2 * model.correction_at(x))[..., None]
        )

    def _steepness(self, columns: Callable[[Array], Array]) -> Array:
        """The norm of the derivative of a field of vectors (..., d, k) on `_bulk`, in the modes' units."""
        nudge = 1e-5 * self.width(self.level) / np.linalg.norm(self.axes[:, 0])
        ahead, behind = (
            columns(self._bulk[:, None] + step * self.axes.T) for step in (nudge, -nudge)
        )
        slopes = np.linalg.inv(self.axes) @ (ahead - behind) / (2 * nudge)
        return np.asarray(np.linalg.norm(slopes.reshape(*slopes.shape[:2], -1), 2, axis=(1, 2)))

    def width(self, a: float) -> float:
        """The standard deviation of ν_a in the well of `home`, along the slowest mode."""
        slow = self.axes[:, 0] / np.linalg.norm(self.axes[:, 0])
        if self.wells.degenerate[0]:
            return half_width(self.model.energy_at, self.home, slow, a**2 / 4)
        return float(a / np.sqrt(2 * slow @ self.wells.hessians[0] @ slow))

    def aside(self, widths: float) -> Array:
        """A point that many widths (at `level`) from `home`, along the slowest mode."""
        slow = self.axes[:, 0] / np.linalg.norm(self.axes[:, 0])
        return np.asarray(self.home + widths * self.width(self.level) * slow)

    @cached_property
    def trap(self) -> Array:
        """The start that is hardest to leave: the deepest trap, or the slope of a single well."""
        if len(self.wells.minima) == 1:
            return self.aside(2)
        return np.asarray(self.wells.minima[np.argmax(self.wells.climbs)])

    def uphill(self, rise: float) -> Array:
        """The outermost point of the slowest mode at which V − min V is rise · level² above the wells."""
        floor = self.model.energy_at(np.vstack([self.wells.minima, self.wells.saddles])).max()
        above = reach(
            lambda x: np.maximum(self.model.energy_at(x), floor),
            self.home,
            self.axes[:, 0],
            rise * self.level**2,
        )
        return np.asarray(self.home + above * self.axes[:, 0])

    def late_times(self, cooling: LogCooling, count: int) -> Array:
        """Times at which the lag's slowest term has left the others behind.

        Rounding tilts a mirrored V by 1e-16, and the lag of that false tilt grows like t^(A*/A)²
        against the true one. That limits the horizon.
        """
        decades = 100.0
        if is_mirrored(self.model):
            decades = min(decades, 10 * (cooling.A / self.wells.critical_constant) ** 2)
        return self.time * np.logspace(0.6 * decades, decades, count)

    def cooling(self, factor: float) -> LogCooling:
        """Logarithmic cooling in the model's own time, with A = factor · A*.

        A single well has A* = 0, and `level` stands in for it.
        """
        return LogCooling(factor * (self.wells.critical_constant or self.level), self.time)

    @cached_property
    def small_level(self) -> float:
        """The noise level below which ν_a is close to a mixture of Gaussians at the minimisers."""
        minimisers, heights = self.wells.minimisers, self.wells.heights
        a = np.sqrt(min(self._harmonic_energy(point) for point in minimisers)) / 4
        # Mass of order a² moves between minimisers, and must cost less than the width of a well.
        apart = np.linalg.norm(minimisers - self.home, axis=1).max()
        a *= min(1, 4 * self.width(a) / apart) if apart else 1
        return float(min(a, np.sqrt(np.min(heights[heights > 0], initial=np.inf) / 12)))

    def small_noise_levels(self, count: int) -> Array:
        """A decade of noise levels, falling from `small_level`."""
        return self.small_level * np.geomspace(1, 0.1, count)

    def metastable_levels(self, count: int) -> Array:
        """Falling noise levels, even in 1/a², at which the barriers set the rate of mixing."""
        points = [*self.wells.minima, *self.wells.saddles]
        harmonic = min(self._harmonic_energy(point) for point in points)
        depth = self.wells.critical_depth
        coldest = max(160 / harmonic if not depth else 20 / harmonic, 100 / depth if depth else 0)
        if depth:
            coldest = min(coldest, 150 / depth)  # e^(−2H/a²) must stay above underflow
        return np.linspace(coldest / 4, coldest, count) ** -0.5

    def _harmonic_energy(self, point: Array) -> float:
        """How far V can change from a critical point while V stays quadratic and D constant."""
        curvatures, axes = normal_modes(self.model, point)
        ways = np.vstack([axes.T, -axes.T])
        probes = point + LADDER[::2, None, None] * ways
        unit = np.linalg.solve(axes, ways.T).T
        dual = unit @ np.linalg.inv(axes)
        with np.errstate(all="ignore"):
            bend = np.einsum("wi,rwij,wj->rw", ways, self.model.hessian_at(probes), ways)
            noise = np.einsum("wi,rwij,wj->rw", dual, self.model.diffusion_at(probes), dual)
            rise = np.abs(self.model.energy_at(probes) - self.model.energy_at(point))
            if self._is_degenerate(point):
                # No parabola to compare with: follow the power law of V instead.
                slope = np.einsum("rwi,wi->rw", self.model.gradient_at(probes), ways)
                bend = bend * LADDER[::2, None] / slope
                usable = rise > 1e-9 * max(abs(float(self.model.energy_at(point))), 1e-30)
                bend = np.where(usable, bend / bend[usable.argmax(axis=0), range(len(ways))], 1)
            else:
                bend = bend / np.tile(curvatures, 2)
            change = np.fmax(np.abs(bend - 1), np.abs(noise - 1))
        largest = np.nanmax(change)
        if largest < 1e-6:
            return 0.5  # exactly harmonic, so every energy is alike
        changed = change >= min(_HARMONIC, largest / 2)
        first = changed.argmax(axis=0)
        return float(
            np.maximum.accumulate(rise)[first, range(len(ways))][changed.any(axis=0)].min()
        )

    def _is_degenerate(self, point: Array) -> bool:
        return bool(np.any(self.wells.degenerate & (self.wells.minima == point).all(axis=1)))
