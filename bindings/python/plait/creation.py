"""More ways to make an Array than wrap and zeros."""

from __future__ import annotations

from typing import Any, Mapping

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from . import _core
from ._base import Error, dtype_of, member, memory_of, type_of, unpack
from .array import Array, zeros
from .dist import Dist, Pair
from .mesh import Mesh

# A fault, whose text must last as long as the arrays that point to it.
_UNFIT_TILE = b"tile (%lld, %lld) is read-only, or has another type than the array"


def wrap_tiles(dist: Dist, tiles: Mapping[Pair, NDArray[Any]], dtype: DTypeLike = None) -> Array:
    """This rank's tiles of a layout from Mesh.tiled, in place, by their place in the grid.

    A rank without tiles must name the type, unless it is float64.
    """
    if dist._tiling is None:
        raise Error("wrap_tiles needs a layout that Mesh.tiled made")
    heights, widths = dist._tiling
    element = np.dtype(
        next((tile.dtype for tile in tiles.values()), dtype) if dtype is None else dtype
    )
    table = np.zeros((widths.size, heights.size, _core.records["plait_tile"][0]), np.uint8)
    for (i, j), tile in tiles.items():
        if tile.dtype != element or not tile.flags.writeable:
            unfit = _core.binding_refused(dist._value, _UNFIT_TILE, i, j)
            return Array(dist, unfit, element, None)
        place = table[j, i]
        fault = _core.binding_as_tile(memory_of(tile), heights[i], widths[j], place)
        if unpack("plait_fault", fault)["format"]:
            refused = _core.binding_refused(dist._value, *unpack("plait_fault", fault).values())
            return Array(dist, refused, element, None)
    value = _core.wrap_tiles(dist._value, type_of(element), table)
    return Array(dist, value, element, (table, [tile[...] for tile in tiles.values()]))


def full(dist: Dist, value: complex, dtype: DTypeLike = None) -> Array:
    """Collective. A new array with one value."""
    made = zeros(dist, np.asarray(value).dtype if dtype is None else dtype)
    made.fill(value)
    return made


def ones(dist: Dist, dtype: DTypeLike = np.float64) -> Array:
    """Collective. A new array of ones."""
    return full(dist, 1, dtype)


def eye(dist: Dist, dtype: DTypeLike = np.float64) -> Array:
    """Collective. A new array with ones on the diagonal."""
    made = zeros(dist, dtype)
    made.diagonal().fill(1)
    return made


def from_numpy(dist: Dist, whole: ArrayLike) -> Array:
    """Collective. A new array with the entries of a whole matrix that every rank passes."""
    given = np.asarray(whole)
    made = zeros(dist, given.dtype)
    made[...] = given
    return made


def share_array(known: Array | None, among: Mesh) -> Array:
    """Collective. A view that all ranks of `among` can name. Free its mesh when done."""
    shared = _core.array_share(known._value if known else None, among._handle, ...)
    layout = member("plait_array", shared, "dist")
    dist = Dist._owning(among._sibling(unpack("plait_dist", layout)["mesh"]), layout)
    dtype = known.dtype if known else dtype_of(unpack("plait_array", shared)["type"])
    return Array(dist, shared, dtype, known._storage if known else None)
