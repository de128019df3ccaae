"""Index maps: each slot of an array w has a root, which is a slot of an array v on any rank.

v and w are C-contiguous NumPy arrays. Their first axis counts the slots, and the other axes make
up one slot. Calls are collective over the map's communicator.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from mpi4py import MPI
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import OPERATIONS, Closing, Resource, choose, integers, memory_of, sized, struct_type
from .dist import Dist
from .moves import Plan


def _addresses(ranks: ArrayLike, indices: ArrayLike) -> tuple[int, NDArray[Any]]:
    """The count and the list for C. The count is one that it refuses if the lengths differ."""
    owners, places = integers(ranks, np.intc), integers(indices)
    made = np.zeros(places.size, struct_type("plait_address"))
    if sized("ranks", owners, places.size) is None:
        return -1, made
    made["rank"], made["index"] = owners, places
    return made.size, made


def _labels(given: ArrayLike) -> NDArray[Any]:
    """Any 64 bits are a label, so unsigned ones keep theirs."""
    listed = np.ravel(given)
    return integers(listed.view(np.int64) if listed.dtype == np.uint64 else listed)


class MapPlan(Plan):
    """The plan of a gather or a scatter."""

    def __init__(self, made: tuple[int, bytes], source: NDArray[Any], target: NDArray[Any]) -> None:
        address, self._needs = made
        super().__init__(address, (source[...], target[...]))

    def bind_map(self, source: NDArray[Any], target: NDArray[Any]) -> None:
        """Lets it use other arrays of the same type: v and w, or for a scatter w and v."""
        sides = memory_of(source.T), memory_of(target.T, source)
        _core.binding_bind_map(self._resource.handle, self._needs, *sides)
        self._operands = source[...], target[...]


class Map(Closing):
    """A gather, w = G v, and its transpose, the scatter."""

    def __init__(self, comm: MPI.Comm, owned: int, ranks: ArrayLike, indices: ArrayLike) -> None:
        """This rank has `owned` slots of v, and its w[i] is slot indices[i] of rank ranks[i]."""
        address = _core.map_create(comm.py2f(), owned, *_addresses(ranks, indices), ...)
        self._resource = Resource(address, _core.map_free)

    @staticmethod
    def _of(address: int) -> Map:
        made = object.__new__(Map)
        made._resource = Resource(address, _core.map_free)
        return made

    @staticmethod
    def to(comm: MPI.Comm, ranks: ArrayLike, indices: ArrayLike, length: int | None = None) -> Map:
        """From the sender's side: a scatter takes entry i to slot indices[i] of rank ranks[i].

        Without a length, this rank's target ends after the last slot that anyone names.
        """
        slots = _core.PLAIT_FIND_LENGTH if length is None else length
        return Map._of(_core.map_create_to(comm.py2f(), *_addresses(ranks, indices), slots, ...))

    @staticmethod
    def to_ranks(comm: MPI.Comm, ranks: ArrayLike) -> Map:
        """A scatter takes entry i to ranks[i], where entries line up by sender."""
        listed = integers(ranks, np.intc)
        return Map._of(_core.map_create_to_ranks(comm.py2f(), listed.size, listed, ...))

    @staticmethod
    def of_entries(dist: Dist, rows: ArrayLike, cols: ArrayLike | None = None) -> Map:
        """w[i] is the entry (rows[i], cols[i]), and v is a rank's share, column by column."""
        layout, down = dist._value, integers(rows)
        across = None if cols is None else integers(cols)
        count = -1 if across is not None and sized("cols", across, down.size) is None else down.size
        return Map._of(_core.map_create_global(layout, count, down, across, ...))

    @staticmethod
    def from_labels(comm: MPI.Comm, owned: ArrayLike, wanted: ArrayLike) -> Map:
        """v[j] has the label owned[j], and the root of w[i] is whichever has wanted[i]."""
        mine, asked = _labels(owned), _labels(wanted)
        made = _core.map_create_from_labels(comm.py2f(), mine.size, mine, asked.size, asked, ...)
        return Map._of(made)

    def embed(self, length: int, positions: ArrayLike) -> Map:
        """The map whose w has `length` slots, with this one's w[i] at positions[i]."""
        listed = sized("positions", integers(positions), self.count)
        return Map._of(_core.map_embed(self._resource.handle, length, listed, ...))

    def kronecker(self, outer: int, inner: int) -> Map:
        """The map along the middle axis of outer x slots x inner."""
        return Map._of(_core.map_kronecker(self._resource.handle, outer, inner, ...))

    def invert(self) -> Map:
        """The map whose gather takes w back to v. This one must be a bijection."""
        return Map._of(_core.map_invert(self._resource.handle, ...))

    def compose(self, second: Map) -> Map:
        """The map whose gather is this one's followed by that of `second`."""
        return Map._of(_core.map_compose(self._resource.handle, second._resource.handle, ...))

    def factor(self) -> tuple[Map, NDArray[np.int64]]:
        """A map that fetches each wanted slot once, and the places with w = fetched[places]."""
        places = np.empty(self.count, np.int64)
        return Map._of(_core.map_factor(self._resource.handle, places, ...)), places

    def free(self) -> None:
        """Local. Its plans, and maps made from it, stay valid."""
        self._resource.free()

    @property
    def owned(self) -> int:
        """Local. This rank's slots of v."""
        return _core.map_owned(self._resource.handle)

    @property
    def count(self) -> int:
        """Local. This rank's slots of w."""
        return _core.map_count(self._resource.handle)

    def addresses(self) -> tuple[NDArray[np.intc], NDArray[np.int64]]:
        """The rank and the index of the root of each slot of w. Without one, the rank is < 0."""
        found = np.zeros(self.count, struct_type("plait_address"))
        _core.map_addresses(self._resource.handle, found)
        return found["rank"], found["index"]

    def _gather(self, op: str, v: NDArray[Any], w: NDArray[Any], plan: object) -> Any:
        sides, operation = (memory_of(v.T), memory_of(w.T, v)), choose("op", op, OPERATIONS)
        return _core.binding_gather(self._resource.handle, operation, *sides, 0, plan, plan)

    def _scatter(self, op: str, w: NDArray[Any], v: NDArray[Any], plan: object) -> Any:
        handle, operation = self._resource.handle, choose("op", op, OPERATIONS)
        return _core.binding_scatter(
            handle, operation, memory_of(w.T, v), memory_of(v.T), 0, plan, plan
        )

    def gather(
        self, v: NDArray[Any], w: NDArray[Any] | None = None, op: str = "replace"
    ) -> NDArray[Any]:
        """Sets each slot of w to its root in v, or combines the two. Without w, it starts as 0."""
        if w is None:
            w = np.zeros((self.count, *v.shape[1:]), v.dtype)
        self._gather(op, v, w, None)
        return w

    def scatter(self, op: str, w: NDArray[Any], v: NDArray[Any]) -> None:
        """Combines each slot of w into its root: "sum", "prod", "min", "max" or "replace"."""
        self._scatter(op, w, v, None)

    def plan_gather(self, v: NDArray[Any], w: NDArray[Any], op: str = "replace") -> MapPlan:
        """The plan of a gather."""
        return MapPlan(self._gather(op, v, w, ...), v, w)

    def plan_scatter(self, op: str, w: NDArray[Any], v: NDArray[Any]) -> MapPlan:
        """The plan of a scatter."""
        return MapPlan(self._scatter(op, w, v, ...), w, v)
