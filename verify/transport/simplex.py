"""Optimal transport by POT's solvers."""

from __future__ import annotations

import numpy as np

from verify.errors import Unresolved
from verify.estimate import Array

MAX_PIVOTS = 10**9


def optimal_cost(x: Array, y: Array, p: Array, q: Array) -> float:
    import ot

    if x.shape[1] == 1:
        return float(ot.emd2_1d(x[:, 0], y[:, 0], p, q, metric="euclidean"))
    both = np.concatenate([x, y])
    centre, scale = both.mean(axis=0), np.ptp(both, axis=0).max()
    x, y = (x - centre) / scale, (y - centre) / scale
    cost, log = ot.lp.emd2_lazy(x, y, p, q, "euclidean", MAX_PIVOTS, log=True, return_matrix=False)
    if log["warning"]:
        raise Unresolved(f"optimal transport stopped short of the optimum: {log['warning']}")
    return float(cost * scale)
