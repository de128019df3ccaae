"""Factorisations, solvers and inverses in place, as in C. plait.linalg leaves its inputs alone.

All are collective, except local_cholesky. A singular or indefinite matrix raises LinAlgError.
`trans` is "N", "T" or "C", or SciPy's 0, 1 or 2.
"""

from __future__ import annotations

from typing import Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core
from ._base import choose, integers, sized
from .array import Array
from .blas import _side, _unit

Trans = Union[int, str]

_FORMS = dict(
    zip([0, 1, 2, *"NTC"], [_core.PLAIT_PLAIN, _core.PLAIT_TRANSPOSE, _core.PLAIT_ADJOINT] * 2)
)


def _form(trans: Trans) -> int:
    return choose("trans", trans, _FORMS)


def _pivots(pivots: ArrayLike, factors: Array) -> object:
    return sized("pivots", integers(pivots), min(factors.shape))


def _tau(tau: ArrayLike, factors: Array) -> object:
    return sized("tau", np.ascontiguousarray(tau, np.complex128), min(factors.shape))


def cholesky(a: Array) -> None:
    """a = L @ L.H in the lower triangle, or U.H @ U if a is a.triu()."""
    _core.cholesky(a._value, ...)


def local_cholesky(a: Array) -> None:
    """cholesky of an array that this rank holds all of."""
    _core.local_cholesky(a._value, ...)


def cholesky_solve(factor: Array, b: Array) -> None:
    """b = inv(a) @ b, from what cholesky made of a."""
    _core.cholesky_solve(factor._value, b._value, ...)


def cholesky_invert(factor: Array) -> None:
    """Replaces what cholesky made of a with the same triangle of inv(a)."""
    _core.cholesky_invert(factor._value, ...)


def lu(a: Array) -> NDArray[np.int64]:
    """P @ a = L @ U. Gives the pivots: row i was swapped with row pivots[i]."""
    pivots = np.zeros(min(a.shape), np.int64)
    _core.lu(a._value, pivots, ...)
    return pivots


def lu_solve(factors: Array, pivots: ArrayLike, b: Array, trans: Trans = "N") -> None:
    """b = inv(a) @ b, from what lu made of a."""
    _core.lu_solve(_form(trans), factors._value, _pivots(pivots, factors), b._value, ...)


def lu_invert(factors: Array, pivots: ArrayLike) -> None:
    """Replaces what lu made of a with inv(a)."""
    _core.lu_invert(factors._value, _pivots(pivots, factors), ...)


def solve(a: Array, b: Array) -> None:
    """b = inv(a) @ b, and a is replaced with its factors."""
    _core.solve(a._value, b._value, ...)


def apply_pivots(pivots: ArrayLike, b: Array, trans: Trans = "N") -> None:
    """b = P @ b."""
    listed = integers(pivots)
    _core.apply_pivots(_form(trans), listed.size, listed, b._value)


def lu_condition(factors: Array, norm: float, ord: float = 1) -> float:
    """An estimate of 1 / cond(a), from what lu made of a, and a's 1-norm or inf-norm."""
    kind = choose("ord", ord, {1: _core.PLAIT_NORM_ONE, np.inf: _core.PLAIT_NORM_INFINITY})
    return float(_core.lu_condition(kind, factors._value, norm, ...))


def cholesky_condition(factor: Array, norm: float) -> float:
    """An estimate of 1 / cond(a), from what cholesky made of a, and the 1-norm of all of a."""
    return float(_core.cholesky_condition(factor._value, norm, ...))


def qr(a: Array) -> NDArray[np.complex128]:
    """a = Q @ R, with Q as reflectors below the diagonal. Gives their factors, tau."""
    tau = np.zeros(min(a.shape), np.complex128)
    _core.qr(a._value, tau)
    return tau


def qr_apply(side: str, factors: Array, tau: ArrayLike, c: Array, trans: Trans = "N") -> None:
    """c = Q @ c, or c @ Q."""
    _core.qr_apply(_side(side), _form(trans), factors._value, _tau(tau, factors), c._value)


def qr_form(factors: Array, tau: ArrayLike, q: Array) -> None:
    """Fills q with the first columns of Q."""
    _core.qr_form(factors._value, _tau(tau, factors), q._value)


def least_squares(a: Array, b: Array, x: Array) -> None:
    """The shortest x that minimises |a @ x - b|, for a of full rank. Overwrites a and b."""
    _core.least_squares(a._value, b._value, x._value, ...)


def triangular_invert(t: Array, unit_diagonal: bool = False) -> None:
    """t = inv(t), for a triangle."""
    _core.triangular_invert(_unit(unit_diagonal), t._value, ...)
