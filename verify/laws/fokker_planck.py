"""The Fokker–Planck equation, solved for the difference between two laws.

A lag of 1e-26 is invisible in a law, but keeps all its digits in the difference from ν_a(t). That
difference has total mass zero, and the cooling feeds it through the motion of ν_a(t).
"""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np

from verify.errors import Unresolved
from verify.estimate import Array
from verify.laws.elimination import Resolvent
from verify.laws.generator import Generator
from verify.laws.refinement import NEGLIGIBLE
from verify.model.cooling import Cooling

_ORDER = 5
_GROWTH = 1.3  # variable-step BDF is stable only while the steps change gently
_LONGEST_STEP = 2.0  # in log t
_MAX_STEPS = 8000


def evolve(
    generator: Generator, cooling: Cooling, difference: Array, times: Array, tolerance: float
) -> Iterator[Array]:
    """The difference from the equilibrium at a(t), at each of `times`, from its value at t = 0.

    At a constant level this is also how the difference of any two laws evolves. `tolerance` bounds
    the relative error of one step.
    """
    begin = 0.0
    for jump in cooling.jumps(times[-1]):
        due, times = times[times < jump], times[times >= jump]
        stretch = _Stretch(generator, cooling, begin, np.nextafter(jump, 0), difference, tolerance)
        yield from map(stretch.at, due)
        before, after = (generator.equilibrium(float(cooling(t))) for t in (begin, jump))
        difference, begin = stretch.at(jump) + (before - after), jump
    yield from map(_Stretch(generator, cooling, begin, np.inf, difference, tolerance).at, times)


class _Stretch:
    """Backward differentiation in the logarithm of time, while a(t) is smooth."""

    def __init__(
        self,
        generator: Generator,
        cooling: Cooling,
        begin: float,
        end: float,
        difference: Array,
        tolerance: float,
    ) -> None:
        self._generator, self._cooling, self._tolerance = generator, cooling, tolerance
        self._begin, self._end = begin, end
        self._unit = generator.holding_time(
            float(cooling(begin)),
            np.abs(difference) + NEGLIGIBLE * generator.equilibrium(float(cooling(begin))),
        )
        self._clocks, self._states = [0.0], difference[None]
        self._step = 10 * math.sqrt(tolerance)
        self._attempts = 0

    def at(self, time: float) -> Array:
        """The state at a time. Outputs are side steps, so they do not disturb the integration."""
        clock = math.log1p((time - self._begin) / self._unit)
        while self._clocks[0] + self._step < clock:
            self._advance()
        return self._states[0] if clock <= self._clocks[0] else self._solve(clock)[0]

    def _advance(self) -> None:
        self._attempts += 1
        if self._attempts > _MAX_STEPS:
            raise Unresolved(
                "the time steps stall: rounding has overtaken the value to be followed"
            )
        clock = self._clocks[0] + self._step
        state, resolvent, speed = self._solve(clock)
        # The surprise passes through the resolvent, since a mode that has relaxed forgets it.
        surprise = state - _extrapolation(self._clocks, clock) @ self._states
        error = np.abs(resolvent(surprise)).sum() / (speed * (clock - self._clocks[-1]))
        excess = error / (self._tolerance * np.abs(state).sum() + NEGLIGIBLE * 1e-9)
        if len(self._clocks) == 1:
            excess = 1.0  # with no history there is no estimate, so the first step is a short one
        if excess <= 3:
            self._clocks = [clock, *self._clocks[:_ORDER]]
            self._states = np.vstack([state, self._states[:_ORDER]])
        change = min(max((excess + 1e-12) ** (-1 / (_ORDER + 1)), 0.3), _GROWTH)
        self._step = min(self._step * change, _LONGEST_STEP)

    def _solve(self, clock: float) -> tuple[Array, Resolvent, float]:
        speed = self._unit * math.exp(clock)  # dt/d(clock)
        time = min(self._begin + self._unit * math.expm1(clock), self._end)
        past = self._clocks[:_ORDER]
        inverse_gaps = 1 / (clock - np.array(past))
        source = (_extrapolation(past, clock) * inverse_gaps / speed) @ self._states[:_ORDER]
        a = float(self._cooling(time))
        if rate := float(self._cooling.rate(time)):
            source += rate * self._generator.cooling_source(a)
        resolvent = self._generator.resolvent(a, shift=inverse_gaps.sum() / speed)
        return resolvent(source), resolvent, speed


def _extrapolation(clocks: list[float], clock: float) -> Array:
    """The weights that evaluate, at `clock`, the polynomial through values at `clocks`."""
    return np.array([math.prod([(clock - u) / (s - u) for u in clocks if u != s]) for s in clocks])
