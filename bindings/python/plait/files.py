"""NumPy's .npy, Matrix Market's .mtx, and raw entries in an MPI.File. All calls are collective."""

from __future__ import annotations

import os
from typing import Any, NamedTuple, Union, overload

import numpy as np
from mpi4py import MPI

from . import _core
from ._base import ORDERS, Error, choose, dtype_of, unpack
from .array import Array, zeros
from .dist import Dist
from .mesh import Mesh
from .tensors import Boxes, Tensor

Path = Union[str, bytes, "os.PathLike[Any]"]


class FileInfo(NamedTuple):
    """What a file holds, and whether its first ("F") or last ("C") index runs fastest."""

    shape: tuple[int, ...]
    dtype: np.dtype[Any]
    order: str


def _encoded(path: Path) -> bytes:
    encoded = os.fsencode(path)
    if b"\0" in encoded:
        raise Error(f"the path {path!r} has a null character")
    return encoded


def save(a: Array | Tensor, path: Path) -> None:
    """Writes a .npy or .mtx file. An earlier one is replaced only once the new one is whole."""
    (_core.save if isinstance(a, Array) else _core.tensor_save)(a._value, _encoded(path))


def inspect(mesh: Mesh, path: Path) -> FileInfo | None:
    """Reads a file's header. Ranks outside the mesh get None."""
    info = unpack("plait_file_info", _core.inspect(mesh._handle, _encoded(path), ...))
    if mesh.rank is None:
        return None
    order = "F" if info["order"] == ORDERS["F"] else "C"
    return FileInfo(tuple(info["lengths"][: info["axes"]].tolist()), dtype_of(info["type"]), order)


@overload
def load(path: Path, into: Array | Dist | Mesh) -> Array:
    ...


@overload
def load(path: Path, into: Tensor | Boxes) -> Tensor:
    ...


def load(path: Path, into: Array | Dist | Mesh | Tensor | Boxes) -> Array | Tensor:
    """Reads into an array or tensor, or a new one: in a layout, or block-cyclic on a mesh."""
    if not isinstance(into, (Array, Tensor)):
        mesh = into if isinstance(into, Mesh) else into.mesh
        shape, dtype, order = inspect(mesh, path) or FileInfo((0,), np.dtype(np.float64), "F")
        if isinstance(into, Boxes):
            into = into.zeros(dtype, order=order)
        else:
            into = zeros(into if isinstance(into, Dist) else mesh.block_cyclic(shape or 1), dtype)
    (_core.load if isinstance(into, Array) else _core.tensor_load)(_encoded(path), into._value)
    return into


def write_at(a: Array | Tensor, file: MPI.File, offset: int = 0, order: str = "F") -> None:
    """Writes raw entries at a byte offset, with the first ("F") or last ("C") index fastest."""
    write = _core.write_at if isinstance(a, Array) else _core.tensor_write_at
    write(a._value, file.py2f(), offset, choose("order", order, ORDERS))


def read_at(file: MPI.File, offset: int, order: str, a: Array | Tensor) -> None:
    """Reads what write_at wrote."""
    read = _core.read_at if isinstance(a, Array) else _core.tensor_read_at
    read(file.py2f(), offset, choose("order", order, ORDERS), a._value)
