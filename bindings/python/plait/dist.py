"""Distributions: which rank holds which entry.

Making one takes no communication. One that was made from a bad argument remembers the fault, and
the collective call that uses it raises it on all ranks.
"""

from __future__ import annotations

import functools
import operator
from typing import TYPE_CHECKING, Any, NamedTuple, Tuple, Union

import numpy as np
from numpy.typing import DTypeLike, NDArray

from . import _core
from ._base import AXES, Error, Resource, choose, pack, text, type_of, unpack
from .picture import Drawable

if TYPE_CHECKING:
    from builtins import ellipsis

    from .mesh import Mesh

ALL = _core.PLAIT_ALL
"""As an owner: every mesh row or column holds a duplicate."""

OVER = {
    "whole": _core.PLAIT_WHOLE,
    "rows": _core.PLAIT_OVER_ROWS,
    "cols": _core.PLAIT_OVER_COLS,
    "all": _core.PLAIT_OVER_ALL,
    "all by rows": _core.PLAIT_OVER_ALL_ROW_MAJOR,
}

Pair = Tuple[int, int]
_Index = Union[int, slice, "ellipsis"]
Key = Union[_Index, Tuple[_Index, ...]]


class Axis:
    """How one axis is dealt over "rows", "cols", "all" or "all by rows" of a mesh."""

    def __init__(self, value: bytes, lists: object = None) -> None:
        self._value = value
        self._lists = lists
        fields = unpack("plait_axis", value)
        self.length: int = fields["length"]
        self.block: int = fields["block"]
        self.align: int = fields["align"]
        self.over = next((name for name, code in OVER.items() if code == fields["over"]), "")

    @staticmethod
    def _owning(value: bytes) -> Axis:
        """Takes over the list of cuts that C made for it."""
        return Axis(value, Resource(bytearray(value), _core.axis_free, plain=True))


def whole(length: int) -> Axis:
    """An axis that is not divided."""
    return Axis(_core.whole(length))


def cyclic(over: str, length: int, block: int, align: int = 0) -> Axis:
    """An axis whose index g belongs to part ((align + g) // block) % parts."""
    return Axis(_core.cyclic(choose("over", over, OVER), length, block, align))


def cyclic_from(over: str, length: int, block: int, first_block: int, first_part: int = 0) -> Axis:
    """A cyclic axis whose first block has a size of its own, and belongs to first_part."""
    parts = choose("over", over, OVER)
    return Axis(_core.cyclic_from(parts, length, block, first_block, first_part))


class Location(NamedTuple):
    """An entry's owner, with ALL where it is duplicated, and its indices in that share."""

    owner: Pair
    row: int
    col: int


class Relabelling(NamedTuple):
    """An order of ranks for Mesh.sub, and the bytes that a copy moves without and with it."""

    members: NDArray[np.intc]
    bytes_before: int
    bytes_after: int
    exact: bool


def window(key: Key, shape: tuple[int, ...]) -> tuple[list[int], list[int]]:
    """The first indices and the counts that a subscript selects. An integer keeps its axis."""
    keys = list(key) if isinstance(key, tuple) else [key]
    gap = next((k for k, index in enumerate(keys) if index is ...), len(keys))
    before, after = keys[:gap], keys[gap + 1 :]
    missing = len(shape) - len(before) - len(after)
    if missing < 0:
        raise IndexError(f"too many indices for {len(shape)} axes")
    firsts, counts = [], []
    indices: list[Any] = [*before, *[slice(None)] * missing, *after]
    for index, length in zip(indices, shape):
        if isinstance(index, slice):
            chosen = range(length)[index]
        else:
            chosen = range(length)[range(length)[operator.index(index)] :][:1]
        if chosen.step != 1:
            raise Error(f"a slice has the step {chosen.step}, but a view needs 1")
        firsts.append(chosen.start)
        counts.append(len(chosen))
    return firsts, counts


class Dist(Drawable):
    """The layout of a matrix on a mesh. Mesh has the methods that make one."""

    def __init__(self, mesh: Mesh, value: bytes, lists: object = None) -> None:
        self.mesh = mesh
        self._value = value
        self._lists = lists  # keeps alive the cuts and tiles that it points to
        self._tiling: tuple[NDArray[Any], NDArray[Any]] | None = None  # heights and widths

    @staticmethod
    def _owning(mesh: Mesh, value: bytes) -> Dist:
        """Takes over the lists that C made for it."""
        return Dist(mesh, value, Resource(bytearray(value), _core.dist_free, plain=True))

    def _derived(self, value: bytes) -> Dist:
        return Dist(self.mesh, value, self._lists)

    @property
    def _sound(self) -> bytes:
        _core.dist_check(self._value)
        return self._value

    def check(self) -> None:
        """Raises the fault that it remembers, if any, on this rank alone."""
        _core.dist_check(self._value)

    @functools.cached_property
    def shape(self) -> Pair:
        """The global rows and columns."""
        fields = unpack("plait_dist", self._value)
        return fields["rows"], fields["cols"]

    @property
    def is_grid(self) -> bool:
        """Whether each share is one local matrix, which it is not for tiles and diagonals."""
        return _core.dist_is_grid(self._value)

    @property
    def owners(self) -> Pair:
        """The mesh row and column that hold it, as Mesh.layout takes them."""
        fields = unpack("plait_position", _core.dist_owners(self._sound))
        return fields["row"], fields["col"]

    def axis(self, axis: int) -> Axis:
        """How the rows (0) or the columns (1) are dealt."""
        return Axis(_core.dist_axis(self._value, choose("axis", axis, AXES)), self._lists)

    @property
    def local_shape(self) -> Pair:
        """The shape of this rank's share."""
        return _core.local_rows(self._sound), _core.local_cols(self._value)

    def shape_at(self, position: Pair) -> Pair:
        """The shape of the share at any position of the mesh."""
        place = pack("plait_position", row=position[0], col=position[1])
        return _core.rows_at(self._sound, place), _core.cols_at(self._value, place)

    def _global_indices(self, axis: int) -> NDArray[np.int64]:
        indices = np.empty(self.local_shape[axis], np.int64)
        _core.binding_global_indices(self._value, AXES[axis], indices)
        return indices

    @property
    def global_rows(self) -> NDArray[np.int64]:
        """The global index of each row of this rank's share."""
        return self._global_indices(0)

    @property
    def global_cols(self) -> NDArray[np.int64]:
        """The global index of each column of this rank's share."""
        return self._global_indices(1)

    def local_row(self, row: int) -> int | None:
        """Where a global row is in this rank's share, if it is."""
        index = _core.local_row(self._sound, row)
        return index if index >= 0 else None

    def local_col(self, col: int) -> int | None:
        """Where a global column is in this rank's share, if it is."""
        index = _core.local_col(self._sound, col)
        return index if index >= 0 else None

    def locate(self, row: int, col: int = 0) -> Location:
        """Where an entry lies."""
        place = Location(**unpack("plait_location", _core.locate(self._sound, row, col)))
        if place.owner[0] == _core.PLAIT_NONE:
            raise IndexError(f"({row}, {col}) is outside the shape {self.shape}")
        return place

    def __getitem__(self, key: Key) -> Dist:
        """The layout of a window, with each entry left where it is."""
        (row, col), (rows, cols) = window(key, self.shape)
        return self._derived(_core.dist_view(self._value, row, col, rows, cols))

    __iter__ = None

    @property
    def T(self) -> Dist:
        """The layout of the transpose, with each entry left where it is."""
        return self._derived(_core.dist_transposed(self._value))

    def aligned_projected(self, axis: int, k: int = 1, owner: int = ALL) -> Dist:
        """k vectors whose entries lie where this layout's rows (0) or columns (1) do."""
        along = choose("axis", axis, AXES)
        return self._derived(_core.aligned_projected(self._value, along, owner, k))

    def aligned_multivector(self, axis: int, k: int = 1) -> Dist:
        """The vectors of aligned_projected, with one holder for each entry."""
        along = choose("axis", axis, AXES)
        return self._derived(_core.aligned_multivector(self._value, along, k))

    def on(self, mesh: Mesh) -> Dist:
        """The same layout on another mesh of the same shape."""
        return Dist._owning(mesh, _core.dist_on(self._value, mesh._handle))

    def same(self, other: Dist) -> bool:
        """True only if both give every rank the same entries."""
        return _core.dist_same(self._value, other._value)

    def __str__(self) -> str:
        """The notation of errors and of the plait command."""
        return text(_core.dist_describe, self._value)

    def _notation(self) -> str:
        return text(_core.dist_describe, self._sound)

    def __repr__(self) -> str:
        return f"<plait.Dist {self}>"

    def __reduce__(self) -> Any:
        raise TypeError("a Dist cannot be pickled; see plait.share_dist")


def relabel(src: Dist, dst: Dist, dtype: DTypeLike = np.float64) -> Relabelling:
    """The order of dst's ranks in which a copy from src moves the least. Local."""
    members = np.empty(dst.mesh.size, np.intc)
    outcome = _core.relabel(src._value, dst._value, type_of(np.dtype(dtype)), members, ...)
    return Relabelling(members, **unpack("plait_relabelling", outcome))
