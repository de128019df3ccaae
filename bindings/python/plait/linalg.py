"""Linear algebra under the names of numpy.linalg and scipy.linalg. All calls are collective.

They give new arrays, and change an input only if told to overwrite it. Integers are computed with
as float64. A singular or indefinite matrix raises LinAlgError.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from . import _core, blas, factor, spectral
from ._base import LinAlgError as LinAlgError
from ._base import choose
from .array import Array, common_type, in_type, zeros
from .factor import Trans

_NORMS = {
    None: _core.PLAIT_NORM_FROBENIUS,
    "fro": _core.PLAIT_NORM_FROBENIUS,
    1: _core.PLAIT_NORM_ONE,
    2: _core.PLAIT_NORM_FROBENIUS,
    np.inf: _core.PLAIT_NORM_INFINITY,
    "max": _core.PLAIT_NORM_MAX,
}


def _to_overwrite(a: Array, overwrite: bool, *others: Array) -> Array:
    """a, or a copy of it, in the type that it has in common with the others."""
    dtype = common_type(a, *others)
    traits = a.traits
    return (
        in_type(a, dtype)
        if overwrite and not (traits["conjugated"] or traits["trapezoid"])
        else a.astype(dtype)
    )


def _to_read(a: Array, *others: Array) -> Array:
    return in_type(a, common_type(a, *others))


def _triangle(a: Array, lower: bool) -> Array:
    return a.tril() if lower else a.triu()


def _new(like: Array, rows: int, cols: int) -> Array:
    return zeros(like.mesh.block_cyclic((rows, cols)), like.dtype)


def norm(a: Array, ord: float | str | None = None) -> float:
    """The "fro", 1, 2 or inf norm, or with "max" the largest modulus."""
    if ord == 2 and min(a.shape) > 1:
        return float(svdvals(a)[0])
    kind = choose("ord", ord, _NORMS)
    operand = _to_read(a)
    return float(_core.norm(kind, operand._value, ...))


def cond(a: Array, p: float | str | None = None) -> float:
    """The condition number in the 2-norm, or another. plait.factor has cheaper estimates."""
    if p in (None, 2):
        values = svdvals(a)
        return float(values[0] / values[-1]) if values[-1] else np.inf
    try:
        return norm(a, p) * norm(inv(a), p)
    except LinAlgError:
        return np.inf


def solve(a: Array, b: Array, overwrite_a: bool = False, overwrite_b: bool = False) -> Array:
    """The x with a @ x = b."""
    x = _to_overwrite(b, overwrite_b, a)
    factor.solve(_to_overwrite(a, overwrite_a, b), x)
    return x


def solve_triangular(
    a: Array,
    b: Array,
    trans: Trans = 0,
    lower: bool = False,
    unit_diagonal: bool = False,
    overwrite_b: bool = False,
) -> Array:
    """The x with a @ x = b, of which only one triangle of a is read."""
    t = _triangle(_to_read(a, b), lower)
    t = {_core.PLAIT_TRANSPOSE: t.T, _core.PLAIT_ADJOINT: t.H}.get(factor._form(trans), t)
    x = _to_overwrite(b, overwrite_b, a)
    blas.trsm("left", 1, t, x, unit_diagonal)
    return x


def inv(a: Array, overwrite_a: bool = False) -> Array:
    """The inverse."""
    factors, pivots = lu_factor(a, overwrite_a)
    factor.lu_invert(factors, pivots)
    return factors


def cholesky(a: Array, lower: bool = True) -> Array:
    """L with a = L @ L.H as in NumPy, or U with a = U.H @ U. The other triangle is zero."""
    made = _triangle(a, lower).astype(common_type(a))
    factor.cholesky(_triangle(made, lower))
    return made


def cho_factor(a: Array, lower: bool = False, overwrite_a: bool = False) -> tuple[Array, bool]:
    """A Cholesky factor, for cho_solve."""
    made = _to_overwrite(a, overwrite_a)
    factor.cholesky(_triangle(made, lower))
    return made, lower


def cho_solve(c_and_lower: tuple[Array, bool], b: Array, overwrite_b: bool = False) -> Array:
    """The x with a @ x = b, from cho_factor(a)."""
    c, lower = c_and_lower
    x = _to_overwrite(b, overwrite_b, c)
    factor.cholesky_solve(_triangle(_to_read(c, b), lower), x)
    return x


def lu_factor(a: Array, overwrite_a: bool = False) -> tuple[Array, NDArray[np.int64]]:
    """The LU factors and the pivots, for lu_solve."""
    factors = _to_overwrite(a, overwrite_a)
    return factors, factor.lu(factors)


def lu_solve(
    lu_and_piv: tuple[Array, ArrayLike], b: Array, trans: Trans = 0, overwrite_b: bool = False
) -> Array:
    """The x with a @ x = b, from lu_factor(a)."""
    factors, pivots = lu_and_piv
    x = _to_overwrite(b, overwrite_b, factors)
    factor.lu_solve(_to_read(factors, b), pivots, x, trans)
    return x


def slogdet(a: Array) -> tuple[complex, float]:
    """The sign of the determinant, and the logarithm of its modulus."""
    if a.shape[0] != a.shape[1]:
        raise LinAlgError(f"a has the shape {a.shape}, but must be square")
    factors = _to_overwrite(a, False)
    try:
        pivots = factor.lu(factors)
    except LinAlgError:
        return (np.nan, np.nan) if np.isnan(norm(factors, "max")) else (0.0, -np.inf)
    diagonal = factors.diagonal().to_numpy()
    swaps = np.count_nonzero(pivots != np.arange(pivots.size))
    sign = (-1) ** swaps * np.prod(diagonal / abs(diagonal)).item()
    return sign, float(np.log(abs(diagonal)).sum())


def det(a: Array) -> complex:
    """The determinant."""
    sign, logarithm = slogdet(a)
    return sign * float(np.exp(logarithm))


def qr(a: Array, mode: str = "reduced") -> Any:
    """Q and R in the "reduced" (SciPy's "economic") or "complete" form, or with "r" only R."""
    rows, cols = a.shape
    least = min(rows, cols)
    inner = choose(
        "mode",
        mode,
        {"reduced": least, "economic": least, "r": least, "complete": rows, "full": rows},
    )
    factors = _to_overwrite(a, False)
    tau = factor.qr(factors)
    r = factors[:inner].triu().copy()
    if mode == "r":
        return r
    q = _new(factors, rows, inner)
    factor.qr_form(factors, tau, q)
    return q, r


def lstsq(a: Array, b: Array) -> tuple[Array, NDArray[Any], int, None]:
    """The shortest x that minimises |a @ x - b|, for a of full rank.

    As with SciPy's driver "gelsy", x is followed by no residuals, the rank, and None.
    """
    factors = _to_overwrite(a, False, b)
    x = _new(factors, a.shape[1], b.shape[1])
    factor.least_squares(factors, _to_overwrite(b, False, a), x)
    return x, np.empty(0), min(a.shape), None


def eigh(
    a: Array,
    b: Array | None = None,
    *,
    lower: bool = True,
    eigvals_only: bool = False,
    type: int = 1,
    subset_by_index: tuple[int, int] | None = None,
    subset_by_value: tuple[float, float] | None = None,
) -> Any:
    """The eigenvalues of a Hermitian matrix or definite pencil, ascending, and their vectors."""
    pencil = [] if b is None else [b]
    matrix = _triangle(_to_read(a, *pencil), lower)
    metric = None if b is None else _triangle(_to_overwrite(b, False, a), lower)
    subset = spectral.Subset(subset_by_index, subset_by_value)
    if eigvals_only:
        return spectral.eigenvalues(matrix, metric, type, subset)
    vectors = _new(matrix, a.shape[0], subset.most(a))
    values = spectral.eigenvectors(matrix, vectors, metric, type, subset)
    return values, vectors[:, : values.size]


def eigvalsh(a: Array, b: Array | None = None, **options: Any) -> NDArray[np.float64]:
    """The eigenvalues alone, with the options of eigh."""
    values: NDArray[np.float64] = eigh(a, b, eigvals_only=True, **options)
    return values


def svdvals(a: Array) -> NDArray[np.float64]:
    """The singular values, descending."""
    return spectral.singular_values(_to_read(a))


def svd(a: Array, full_matrices: bool = False, compute_uv: bool = True) -> Any:
    """u, s and vh with a = u @ diag(s) @ vh. Unlike NumPy's, they are reduced by default."""
    if not compute_uv:
        return svdvals(a)
    matrix, least = _to_read(a), min(a.shape)
    u, vh = _new(matrix, a.shape[0], least), _new(matrix, least, a.shape[1])
    values = spectral.svd(matrix, u, vh)
    return (_completed(u), values, _completed(vh.T).T) if full_matrices else (u, values, vh)


def _completed(basis: Array) -> Array:
    """A unitary matrix that starts with these orthonormal columns."""
    if basis.shape[0] == basis.shape[1]:
        return basis
    unitary: Array = qr(basis, "complete")[0]
    unitary[:, : basis.shape[1]] = basis
    return unitary
