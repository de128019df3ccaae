"""Building an array from scattered blocks, and reading scattered blocks of it."""

from __future__ import annotations

from typing import Any, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import Closing, Resource, integers, memory_of, type_of
from .array import Array
from .mesh import Mesh

SKIP = _core.binding_skip()
"""In a list of rows or columns: that row or column of the block is not used."""

Indices = Union[slice, range, ArrayLike]


class _Selection:
    """Rows or columns as C takes them, with the list that this points to."""

    def __init__(self, given: Indices, length: int) -> None:
        if isinstance(given, slice):
            given = range(length)[given]
        if isinstance(given, range) and given.step == 1:
            self.count = len(given)
            self.value = _core.range(given.start, self.count)
        else:
            self.listed = integers(given)
            self.count = self.listed.size
            self.value = _core.list(self.count, self.listed)


class Assembly(Closing):
    """Each rank adds, sets and gets any blocks on its own, and a flush carries them all out.

    Rows and columns are slices, ranges or lists. As a context, it is closed at the end, or
    discarded after an exception.
    """

    def __init__(self, a: Array, guests: Mesh | None = None) -> None:
        """Collective over a's mesh, and over `guests`, which need hold nothing."""
        if guests is None:
            address = _core.assembly_open(a._value, ...)
        else:
            address = _core.assembly_open_with(a._value, guests._handle, ...)
        self._resource = Resource(address, _core.assembly_discard)
        self._array = a
        self._pending: list[NDArray[Any]] = []

    def _select(self, rows: Indices, cols: Indices) -> tuple[_Selection, _Selection]:
        return _Selection(rows, self._array.shape[0]), _Selection(cols, self._array.shape[1])

    def _put(self, op: int, rows: Indices, cols: Indices, block: ArrayLike, alpha: complex) -> None:
        down, across = self._select(rows, cols)
        handle, dtype = self._resource.handle, self._array.dtype
        given = np.asarray(block).astype(dtype, order="F", casting="same_kind", copy=False)
        _core.binding_assembly_put(
            handle, op, type_of(dtype), down.value, across.value, alpha, memory_of(given)
        )

    def add(self, rows: Indices, cols: Indices, block: ArrayLike, alpha: complex = 1) -> None:
        """Local. a[rows, cols] += alpha * block, for every pair of a row and a column."""
        self._put(_core.PLAIT_SUM, rows, cols, block, alpha)

    def set(self, rows: Indices, cols: Indices, block: ArrayLike, alpha: complex = 1) -> None:
        """Local. a[rows, cols] = alpha * block. It overrides all additions of its flush."""
        self._put(_core.PLAIT_REPLACE, rows, cols, block, alpha)

    def get(
        self,
        rows: Indices,
        cols: Indices,
        out: NDArray[Any] | None = None,
        alpha: complex = 1,
        beta: complex = 0,
    ) -> NDArray[Any]:
        """Local. A column-major block that the next flush sets to alpha * a + beta * itself."""
        down, across = self._select(rows, cols)
        handle, dtype = self._resource.handle, self._array.dtype
        if out is None:
            out = np.zeros((down.count, across.count), dtype, order="F")
        _core.binding_assembly_get(
            handle, type_of(dtype), down.value, across.value, alpha, beta, memory_of(out)
        )
        self._pending.append(out[...])
        return out

    def flush(self) -> None:
        """Collective. Applies all additions, then all sets, and then answers all gets."""
        _core.assembly_flush(self._resource.handle)
        self._pending.clear()

    def close(self) -> None:
        """Collective. Flushes, and frees it even if that fails."""
        handle, self._resource.handle = self._resource.handle, 0
        _core.assembly_close(handle)
        self._pending.clear()

    def free(self) -> None:
        """Local. Drops what is pending, in place of a close on all ranks."""
        self._resource.free()
        self._pending.clear()

    def __exit__(self, *raised: object) -> None:
        if raised[0] is None:
            self.close()
        else:
            self.free()
