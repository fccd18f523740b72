"""Linear systems of a Markov chain, solved without subtracting in the pivots.

Ordinary elimination forms each pivot as a difference, which loses every rate below 1e-16 of the
largest: a trapped process then leaks out of its well and appears to converge. Here, as in the
method of Grassmann, Taksar and Heyman, a pivot is the sum of the rates that leave its node.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import laplacian
from scipy.sparse.linalg import splu

from verify.estimate import Array
from verify.jit import compiled

Indices = NDArray[np.int64]


class Elimination:
    """The order and the fill-in for a connected graph, worked out once for any rates on it.

    Each edge joins `tails[e]` and `heads[e]`, and is listed once. The `anchor` is eliminated last.
    It must be a node of high stationary mass, or the solutions overflow.
    """

    def __init__(self, size: int, tails: Indices, heads: Indices, anchor: int) -> None:
        graph = sparse.csr_array((np.ones(len(tails)), (tails, heads)), shape=(size, size))
        others = np.delete(np.arange(size), anchor)
        grounded = laplacian(graph + graph.T).tocsr()[others][:, others].tocsc()
        factors = splu(
            grounded, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}
        )
        self._rank = np.insert(factors.perm_c, anchor, size - 1).astype(np.int64)
        self._order = np.argsort(self._rank)

        pattern = sparse.vstack([sparse.tril(factors.L, -1), np.ones((1, size - 1))], format="csc")
        pattern.sort_indices()
        self._starts, self._later = (
            pattern.indptr.astype(np.int64),
            pattern.indices.astype(np.uint32),
        )
        owners = np.repeat(np.arange(size - 1), np.diff(self._starts))
        by_row = np.argsort(self._later, kind="stable")
        self._rows = np.searchsorted(self._later[by_row], np.arange(size)), by_row, owners[by_row]

        ranks = self._rank[tails], self._rank[heads]
        slots = np.searchsorted(
            owners * size + self._later, np.minimum(*ranks) * size + np.maximum(*ranks)
        )
        reverse = ranks[0] > ranks[1]
        self._slots = np.stack([2 * slots + reverse, 2 * slots + ~reverse])

    def factor(self, rates: Array, shift: float) -> Resolvent:
        """(shift − L)⁻¹, where `rates` (2, edges) holds L's rates to the heads and back."""
        entries = np.zeros(2 * len(self._later))
        entries[self._slots] = rates
        pivots = _eliminate(entries, shift, self._starts, self._later, *self._rows)
        unit = np.zeros(len(self._rank))
        response = _substitute(entries, pivots, self._starts, self._later, unit, 1.0)
        return Resolvent(self, entries, pivots, response / response.sum())


@dataclass(frozen=True)
class Resolvent:
    _plan: Elimination
    _entries: Array
    _pivots: Array
    _response: Array

    @property
    def stationary(self) -> Array:
        """The chain's stationary law, if the shift is zero."""
        return self._response[self._plan._rank]

    def __call__(self, source: Array) -> Array:
        """The u of total mass zero with (shift − L) u = source, for a source of total mass zero.

        The zero mass replaces the anchor's own equation, in which rounding would be divided by the
        shift.
        """
        plan = self._plan
        u = _substitute(
            self._entries, self._pivots, plan._starts, plan._later, source[plan._order], 0.0
        )
        return np.asarray((u - u.sum() * self._response)[plan._rank])


@compiled
def _eliminate(
    entries: Array,
    shift: float,
    starts: Indices,
    later: NDArray[np.uint32],
    row_starts: Indices,
    row_slots: Indices,
    row_owners: Indices,
) -> Array:
    """In place. Slot s of node i ends with the chance of i → later[s], and the rate back."""
    size = len(starts)
    pivots, losses = np.empty(size - 1), np.empty(size - 1)
    outward, inward = np.zeros(size), np.zeros(size)
    for node in range(size - 1):
        loss = shift
        for k in range(row_starts[node], row_starts[node + 1]):
            slot, earlier = row_slots[k], row_owners[k]
            chance, rate = entries[2 * slot], entries[2 * slot + 1]
            loss += rate * losses[earlier]
            targets = later[slot + 1 : starts[earlier + 1]]
            pairs = entries[2 * slot + 2 : 2 * starts[earlier + 1]]
            for q in range(len(targets)):
                outward[targets[q]] += rate * pairs[2 * q]
                inward[targets[q]] += chance * pairs[2 * q + 1]
        pivot = loss
        for slot in range(starts[node], starts[node + 1]):
            entries[2 * slot] += outward[later[slot]]
            entries[2 * slot + 1] += inward[later[slot]]
            outward[later[slot]] = inward[later[slot]] = 0.0
            pivot += entries[2 * slot]
        for slot in range(starts[node], starts[node + 1]):
            entries[2 * slot] /= pivot
        pivots[node], losses[node] = pivot, loss / pivot
    return pivots


@compiled
def _substitute(
    entries: Array,
    pivots: Array,
    starts: Indices,
    later: NDArray[np.uint32],
    u: Array,
    anchored: float,
) -> Array:
    """In place: from a source to the solution that has the value `anchored` at the anchor."""
    for node in range(len(pivots)):
        mass = u[node]
        for slot in range(starts[node], starts[node + 1]):
            u[later[slot]] += entries[2 * slot] * mass
    u[-1] = anchored
    for node in range(len(pivots) - 1, -1, -1):
        inflow = u[node]
        for slot in range(starts[node], starts[node + 1]):
            inflow += entries[2 * slot + 1] * u[later[slot]]
        u[node] = inflow / pivots[node]
    return u
