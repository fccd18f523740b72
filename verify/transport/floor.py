"""The sampling floor: the W₁ that an empirical measure shows against its own law."""

from __future__ import annotations

import numpy as np
from numpy.typing import ArrayLike

from verify.errors import InputError
from verify.transport.exact import as_points


def sampling_floor(samples: ArrayLike) -> float:
    """The expected W₁ between n independent samples, of shape (n,) or (n, d), and their law.

    On a line this is √(2/πn) ∫ √(F(1 − F)) dx.
    """
    points = as_points("samples", samples)
    count = len(points)
    if count < 2:
        raise InputError("a sampling floor needs at least two samples")
    if points.shape[1] > 1:
        from verify.transport.exact import transport_cost

        return transport_cost(points[::2], points[1::2]) / 2
    below = np.arange(1, count) / count
    gaps = np.diff(np.sort(points[:, 0]))
    return float(np.sqrt(2 / (np.pi * count)) * (np.sqrt(below * (1 - below)) @ gaps))
