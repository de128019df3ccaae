"""Sums, products and triangular solves in place, with the arguments of the C calls.

All are collective, except those named local. Transposes, conjugates and triangles are views:
a.T, a.conj(), a.H, a.tril() and a.triu(). A side is "left" or "right".
"""

from __future__ import annotations

from typing import Any, Tuple

from . import _core
from ._base import choose, pack, unpack
from .array import Array

_Parts = Tuple[Array, Array]

_SIDES = {"left": _core.PLAIT_LEFT, "right": _core.PLAIT_RIGHT}
_CHOICES = {None: _core.PLAIT_AUTOMATIC, False: _core.PLAIT_NEVER, True: _core.PLAIT_ALWAYS}
_CHOSEN = ("look_ahead", "share_panels", "rebalance")


def _side(side: str) -> int:
    return choose("side", side, _SIDES)


def _unit(unit_diagonal: bool) -> int:
    return _core.PLAIT_UNIT if unit_diagonal else _core.PLAIT_NON_UNIT


def get_tuning() -> dict[str, Any]:
    """This thread's tuning: the fields of C's plait_tuning. A choice is True, False or None."""
    fields = unpack("plait_tuning", _core.get_tuning())
    meanings = {code: choice for choice, code in _CHOICES.items()}
    return {**fields, **{name: meanings[fields[name]] for name in _CHOSEN}}


def set_tuning(**fields: Any) -> None:
    """Changes some of this thread's tuning. Ranks that work together must have the same."""
    choices = {name: choose(name, fields[name], _CHOICES) for name in _CHOSEN if name in fields}
    _core.set_tuning(pack("plait_tuning", _core.get_tuning(), **{**fields, **choices}))


def scale(alpha: complex, a: Array) -> None:
    """a = alpha * a."""
    _core.scale(alpha, a._value)


def scale_by_diagonal(side: str, d: Array, a: Array) -> None:
    """a = diag(d) @ a, or a @ diag(d), for a vector d."""
    _core.scale_by_diagonal(_side(side), d._value, a._value)


def swap(a: Array, b: Array) -> None:
    """Exchanges the entries that both have."""
    _core.swap(a._value, b._value)


def set_identity(a: Array) -> None:
    """Ones on the diagonal and zeros elsewhere."""
    _core.set_identity(a._value)


def dot(x: Array, y: Array) -> complex:
    """The sum of x * y over all entries, without conjugation."""
    return x._scalar(_core.dot(x._value, y._value, ...))


def gemv(alpha: complex, a: Array, x: Array, beta: complex, y: Array) -> None:
    """y = alpha * a @ x + beta * y."""
    _core.gemv(alpha, a._value, x._value, beta, y._value)


def symv(alpha: complex, a: Array, x: Array, beta: complex, y: Array) -> None:
    """As gemv, for the symmetric matrix of which a is a triangle."""
    _core.symv(alpha, a._value, x._value, beta, y._value)


def hemv(alpha: complex, a: Array, x: Array, beta: complex, y: Array) -> None:
    """As gemv, for the Hermitian matrix of which a is a triangle."""
    _core.hemv(alpha, a._value, x._value, beta, y._value)


def ger(alpha: complex, x: Array, y: Array, a: Array) -> None:
    """a += alpha * x @ y.T."""
    _core.ger(alpha, x._value, y._value, a._value)


def syr(alpha: complex, x: Array, a: Array) -> None:
    """a += alpha * x @ x.T."""
    _core.syr(alpha, x._value, a._value)


def her(alpha: float, x: Array, a: Array) -> None:
    """a += alpha * x @ x.H."""
    _core.her(alpha, x._value, a._value)


def syr2(alpha: complex, x: Array, y: Array, a: Array) -> None:
    """a += alpha * x @ y.T + alpha * y @ x.T."""
    _core.syr2(alpha, x._value, y._value, a._value)


def her2(alpha: complex, x: Array, y: Array, a: Array) -> None:
    """a += alpha * x @ y.H + conj(alpha) * y @ x.H."""
    _core.her2(alpha, x._value, y._value, a._value)


def trmv(t: Array, x: Array, unit_diagonal: bool = False) -> None:
    """x = t @ x, for a triangle t."""
    _core.trmv(_unit(unit_diagonal), t._value, x._value)


def trsv(t: Array, x: Array, unit_diagonal: bool = False) -> None:
    """x = inv(t) @ x, for a triangle t."""
    _core.trsv(_unit(unit_diagonal), t._value, x._value, ...)


def gemm(alpha: complex, a: Array, b: Array, beta: complex, c: Array) -> None:
    """c = alpha * a @ b + beta * c."""
    _core.gemm(alpha, a._value, b._value, beta, c._value)


def symm(side: str, alpha: complex, a: Array, b: Array, beta: complex, c: Array) -> None:
    """As gemm, with the symmetric matrix of which a is a triangle on one side of b."""
    _core.symm(_side(side), alpha, a._value, b._value, beta, c._value)


def hemm(side: str, alpha: complex, a: Array, b: Array, beta: complex, c: Array) -> None:
    """As gemm, with the Hermitian matrix of which a is a triangle on one side of b."""
    _core.hemm(_side(side), alpha, a._value, b._value, beta, c._value)


def syrk(alpha: complex, a: Array, beta: complex, c: Array) -> None:
    """c = alpha * a @ a.T + beta * c."""
    _core.syrk(alpha, a._value, beta, c._value)


def herk(alpha: float, a: Array, beta: float, c: Array) -> None:
    """c = alpha * a @ a.H + beta * c."""
    _core.herk(alpha, a._value, beta, c._value)


def syr2k(alpha: complex, a: Array, b: Array, beta: complex, c: Array) -> None:
    """c = alpha * a @ b.T + alpha * b @ a.T + beta * c."""
    _core.syr2k(alpha, a._value, b._value, beta, c._value)


def her2k(alpha: complex, a: Array, b: Array, beta: float, c: Array) -> None:
    """c = alpha * a @ b.H + conj(alpha) * b @ a.H + beta * c."""
    _core.her2k(alpha, a._value, b._value, beta, c._value)


def trmm(side: str, alpha: complex, t: Array, b: Array, unit_diagonal: bool = False) -> None:
    """b = alpha * t @ b, or alpha * b @ t, for a triangle t."""
    _core.trmm(_side(side), _unit(unit_diagonal), alpha, t._value, b._value)


def trsm(side: str, alpha: complex, t: Array, b: Array, unit_diagonal: bool = False) -> None:
    """As trmm, with inv(t)."""
    _core.trsm(_side(side), _unit(unit_diagonal), alpha, t._value, b._value, ...)


def local_gemm(alpha: complex, a: Array, b: Array, beta: complex, c: Array) -> None:
    """gemm on this rank's shares, which must be aligned."""
    _core.local_gemm(alpha, a._value, b._value, beta, c._value)


def local_symv(alpha: complex, a: Array, x: _Parts, beta: complex, y: _Parts) -> None:
    """This rank's terms of symv. x and y are pairs: beside a's rows, and beside its columns."""
    _core.local_symv(alpha, a._value, x[0]._value, x[1]._value, beta, y[0]._value, y[1]._value)


def local_hemv(alpha: complex, a: Array, x: _Parts, beta: complex, y: _Parts) -> None:
    """As local_symv, for a Hermitian matrix."""
    _core.local_hemv(alpha, a._value, x[0]._value, x[1]._value, beta, y[0]._value, y[1]._value)


def local_symm(alpha: complex, a: Array, b: _Parts, beta: complex, c: _Parts) -> None:
    """As local_symv, for several columns."""
    _core.local_symm(alpha, a._value, b[0]._value, b[1]._value, beta, c[0]._value, c[1]._value)


def local_hemm(alpha: complex, a: Array, b: _Parts, beta: complex, c: _Parts) -> None:
    """As local_hemv, for several columns."""
    _core.local_hemm(alpha, a._value, b[0]._value, b[1]._value, beta, c[0]._value, c[1]._value)


def local_trmm(side: str, alpha: complex, t: Array, b: Array, unit_diagonal: bool = False) -> None:
    """trmm on this rank's share of b. It must hold all of t."""
    _core.local_trmm(_side(side), _unit(unit_diagonal), alpha, t._value, b._value)


def local_trsm(side: str, alpha: complex, t: Array, b: Array, unit_diagonal: bool = False) -> None:
    """trsm on this rank's share of b. It must hold all of t."""
    _core.local_trsm(_side(side), _unit(unit_diagonal), alpha, t._value, b._value, ...)
