"""Linear algebra, against NumPy and SciPy."""

import numpy as np
import scipy.linalg
from support import MESH, RANK, close, fails, matrix, same, spread

import plait
from plait import blas, factor, linalg

N = 7
A, B = matrix(N, N, complex), matrix(N, 3, complex, 2)
HERMITIAN, DEFINITE = A + A.conj().T, A @ A.conj().T + np.eye(N)
LOWER = np.tril(A)
SYMMETRIC = LOWER + np.tril(A, -1).T


def test_products_and_sums():
    close(spread(A).H @ spread(B.real.copy(), 2), A.conj().T @ B.real)
    assert (spread(matrix(2, 2, np.float32)) @ spread(matrix(2, 2, np.float32))).dtype == np.float32
    close(plait.vdot(spread(B), spread(B[::-1])), np.vdot(B, B[::-1]))
    close(blas.dot(spread(B), spread(B)), np.sum(B * B))
    assert isinstance(spread(A.real).trace(), float)
    close(spread(A).trace(), A.trace())
    for order in [None, "fro", 1, 2, np.inf]:
        close(linalg.norm(spread(B), order), np.linalg.norm(B, order))
    close(linalg.norm(spread(np.array([[3], [4]])), 2), 5)
    with fails("plait_gemm"):
        spread(B) @ spread(B)


def test_solvers_leave_their_inputs_alone():
    a, b, definite = spread(A), spread(B, 2), spread(DEFINITE)
    close(linalg.solve(a, b), np.linalg.solve(A, B))
    close(linalg.inv(a), np.linalg.inv(A))
    close(linalg.det(a), np.linalg.det(A))
    close(linalg.cholesky(definite), np.linalg.cholesky(DEFINITE))
    close(linalg.cholesky(definite, lower=False), scipy.linalg.cholesky(DEFINITE))
    close(linalg.cho_solve(linalg.cho_factor(definite), b), np.linalg.solve(DEFINITE, B))
    for trans in range(3):
        wanted = scipy.linalg.lu_solve(scipy.linalg.lu_factor(A), B, trans)
        close(linalg.lu_solve(linalg.lu_factor(a), b, trans), wanted)
        close(linalg.solve_triangular(a, b, trans), scipy.linalg.solve_triangular(A, B, trans))
    close(linalg.lstsq(b, a)[0], np.linalg.lstsq(B, A, rcond=None)[0])
    for mode in ["reduced", "complete"]:
        q, r = linalg.qr(b, mode)
        close(q @ r, B)
        close(abs(r.to_numpy()), abs(np.linalg.qr(B, mode)[1]))
    same(a, A)
    same(b, B)
    same(definite, DEFINITE)
    assert linalg.solve(a, b, overwrite_b=True) is b


def test_condition_numbers():
    for p in [None, 1, "fro"]:
        close(linalg.cond(spread(A), p), np.linalg.cond(A, p))
    assert linalg.cond(spread(np.ones((2, 2))), 1) == np.inf
    a = spread(np.diag([1.0, 100.0]))
    close(factor.lu_condition(linalg.lu_factor(a)[0], 100, np.inf), 0.01)
    close(factor.cholesky_condition(linalg.cholesky(a), 100), 0.01)


def test_failures_name_the_column():
    with fails("positive definite", np.linalg.LinAlgError) as errors:
        linalg.cholesky(spread(np.diag([1, 1, -1, 1])))
    assert isinstance(errors[0], plait.Error) and errors[0].failed_at == 2
    assert linalg.det(spread(np.ones((3, 3)))) == 0
    factors, pivots = linalg.lu_factor(spread(A))
    with fails("pivots has 6 entries, but needs 7"):
        linalg.lu_solve((factors, pivots[: N - (RANK == 1)]), spread(B))


def test_eigenvalues_and_singular_values():
    a = spread(np.tril(HERMITIAN))
    for metric, options in [
        (None, {}),
        (None, {"subset_by_index": (1, 3)}),
        (DEFINITE, {"subset_by_value": (0, np.inf)}),
    ]:
        b = None if metric is None else spread(metric)
        values, vectors = linalg.eigh(a, b, **options)
        close(values, scipy.linalg.eigvalsh(HERMITIAN, metric, **options))
        close(linalg.eigvalsh(a, b, **options), values)
        z = vectors.to_numpy()
        close(HERMITIAN @ z, (z if metric is None else metric @ z) * values)
    plait.spectral.to_standard_form(a.tril(), linalg.cholesky(spread(DEFINITE)).tril(), 2)
    close(linalg.eigvalsh(a), scipy.linalg.eigvalsh(HERMITIAN, DEFINITE, type=2))

    for full in [False, True]:
        u, values, vh = linalg.svd(spread(B), full)
        close(values, scipy.linalg.svdvals(B))
        close(u[:, :3].to_numpy() * values @ vh.to_numpy(), B)
        close(u.H @ u, np.eye(N if full else 3))


def test_calls_in_place():
    a, b, x, whole = spread(A), spread(B), spread(B[:, :1]), MESH.multiscalar((N, N))
    t, h, local = a.tril(), spread(HERMITIAN).triu(), plait.from_numpy(whole, A)
    outer, inverse = B @ B.conj().T, np.linalg.inv(LOWER)
    unit, column = np.tril(A, -1) + np.eye(N), B[:, :1]
    own_h, xs = h.redistribute(whole).triu(), (x.redistribute(MESH.multiscalar(N)),) * 2
    factors = spread(A)
    tau, q = factor.qr(factors), np.linalg.qr(A)[0]
    for start, call, wanted in [
        (A, lambda c: blas.scale(2j, c), 2j * A),
        (A, blas.set_identity, np.eye(N)),
        (A, lambda c: blas.swap(spread(A.T), c), A.T),
        (column, lambda y: blas.gemv(2, a, x, 3, y), 2 * A @ column + 3 * column),
        (column, lambda y: blas.symv(2, t, x, 0, y), 2 * SYMMETRIC @ column),
        (column, lambda y: blas.hemv(2, h, x, 0, y), 2 * HERMITIAN @ column),
        (column, lambda y: blas.trsv(t, y, True), np.linalg.solve(unit, column)),
        (A, lambda c: blas.ger(2, x, x.conj(), c), A + 2 * column @ column.conj().T),
        (column, lambda y: blas.trmv(t, y), LOWER @ column),
        (B, lambda c: blas.scale_by_diagonal("left", x, c), column * B),
        (A, lambda c: blas.syr(2j, x, c), A + 2j * column @ column.T),
        (A, lambda c: blas.syr2(1j, x, x, c), A + 2j * column @ column.T),
        (DEFINITE, lambda c: blas.her(2, x, c), DEFINITE + 2 * column @ column.conj().T),
        (DEFINITE, lambda c: blas.her2(1 + 1j, x, x, c), DEFINITE + 2 * column @ column.conj().T),
        (column, lambda y: blas.local_symv(1, local.tril(), xs, 0, (y, y)), SYMMETRIC @ column),
        (column, lambda y: blas.local_symm(1, local.tril(), xs, 0, (y, y)), SYMMETRIC @ column),
        (column, lambda y: blas.local_hemv(1, own_h, xs, 0, (y, y)), HERMITIAN @ column),
        (column, lambda y: blas.local_hemm(1, own_h, xs, 0, (y, y)), HERMITIAN @ column),
        (B, lambda c: blas.gemm(1j, a, b, 2, c), 1j * A @ B + 2 * B),
        (A, lambda c: blas.symm("right", 1, t, a, 0, c), A @ SYMMETRIC),
        (B, lambda c: blas.hemm("left", 1, h, b, 0, c), HERMITIAN @ B),
        (A, lambda c: blas.syrk(2, b, 1, c), 2 * B @ B.T + A),
        (A, lambda c: blas.herk(2, b, 0, c), 2 * outer),
        (A, lambda c: blas.syr2k(1j, b, b, 0, c), 2j * B @ B.T),
        (A, lambda c: blas.her2k(1 + 1j, b, b, 0, c), 2 * outer),
        (B, lambda c: blas.trmm("left", 2, t, c), 2 * LOWER @ B),
        (A, lambda c: blas.trsm("right", 2, t, c), 2 * A @ inverse),
        (A, lambda c: blas.local_gemm(1, local, local, 1, c), A @ A + A),
        (A, lambda c: blas.local_trmm("left", 1, local.tril(), c, True), unit @ A),
        (A, lambda c: blas.local_trsm("left", 1, local.tril(), c), inverse @ A),
        (np.tril(DEFINITE), factor.local_cholesky, np.linalg.cholesky(DEFINITE)),
        (LOWER, lambda c: factor.triangular_invert(c.tril()), inverse),
        (np.diag([2.0, 4.0]), factor.cholesky_invert, np.diag([1 / 4, 1 / 16])),
        (B, lambda c: factor.apply_pivots([2, 2], c), B[[2, 0, 1, 3, 4, 5, 6]]),
        (B, lambda c: factor.qr_apply("left", factors, tau, c, "C"), q.conj().T @ B),
    ]:
        target = plait.from_numpy(MESH.multiscalar(start.shape), start)
        call(target)
        close(target, wanted)


def test_tuning():
    before = blas.get_tuning()
    blas.set_tuning(width=4, look_ahead=True)
    assert blas.get_tuning() == {**before, "width": 4, "look_ahead": True}
    blas.set_tuning(**before)
    assert blas.get_tuning()["look_ahead"] is None
