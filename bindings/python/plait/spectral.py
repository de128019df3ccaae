"""Eigenvalues and singular values, with vectors in arrays of the caller's. All are collective.

A Hermitian matrix is given by one triangle. With b, the problem is the generalised one of
LAPACK's `type`, and b is replaced with its Cholesky factor.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from . import _core
from ._base import Error, choose
from .array import Array

_PENCILS = {1: _core.PLAIT_AZ_BZ, 2: _core.PLAIT_ABZ_Z, 3: _core.PLAIT_BAZ_Z}


class Subset(NamedTuple):
    """Which eigenvalues, as in SciPy: numbers first to last, or those in (lower, upper]."""

    by_index: tuple[int, int] | None = None
    by_value: tuple[float, float] | None = None

    def most(self, a: Array) -> int:
        """How many of a's it can select."""
        first, last = (0, a.shape[0] - 1) if self.by_index is None else self.by_index
        return min(max(last - first + 1, 0), a.shape[0])

    @property
    def _value(self) -> bytes:
        if self.by_index is None:
            by_value = self.by_value
            return _core.spectrum_all() if by_value is None else _core.spectrum_by_value(*by_value)
        if self.by_value is not None:
            raise Error("eigenvalues can be selected by index or by value, but not both")
        first, last = self.by_index
        return _core.spectrum_by_index(first, last - first + 1)


def eigenvalues(
    a: Array, b: Array | None = None, type: int = 1, subset: Subset = Subset()
) -> NDArray[np.float64]:
    """The eigenvalues, ascending."""
    values = np.zeros(subset.most(a))
    found = np.zeros(1, np.int64)
    if b is None:
        _core.eigenvalues(a._value, subset._value, values, found)
    else:
        pencil = choose("type", type, _PENCILS)
        _core.generalised_eigenvalues(pencil, a._value, b._value, subset._value, values, found, ...)
    return values[: found.item()]


def eigenvectors(
    a: Array, z: Array, b: Array | None = None, type: int = 1, subset: Subset = Subset()
) -> NDArray[np.float64]:
    """The eigenvalues, with their vectors in the first columns of z."""
    values = np.zeros(subset.most(a))
    found = np.zeros(1, np.int64)
    if b is None:
        _core.eigenvectors(a._value, subset._value, values, z._value, found)
    else:
        pencil = choose("type", type, _PENCILS)
        _core.generalised_eigenvectors(
            pencil, a._value, b._value, subset._value, values, z._value, found, ...
        )
    return values[: found.item()]


def to_standard_form(a: Array, factor: Array, type: int = 1) -> None:
    """Replaces a with a matrix that has the pencil's eigenvalues, from the Cholesky factor of b."""
    _core.to_standard_form(choose("type", type, _PENCILS), a._value, factor._value, ...)


def singular_values(a: Array) -> NDArray[np.float64]:
    """The singular values, descending."""
    values = np.zeros(min(a.shape))
    _core.singular_values(a._value, values)
    return values


def svd(a: Array, u: Array, vh: Array) -> NDArray[np.float64]:
    """The singular values, with their vectors in u and vh. Either may be an empty view."""
    values = np.zeros(min(a.shape))
    _core.svd(a._value, values, u._value, vh._value)
    return values
