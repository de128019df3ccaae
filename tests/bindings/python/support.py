"""What the tests of the Python package share. They run on 4 ranks."""

import contextlib

import numpy as np
from mpi4py import MPI

import plait

WORLD = MPI.COMM_WORLD
RANK = WORLD.rank
MESH = plait.Mesh(WORLD)


def matrix(rows, cols, dtype=np.float64, seed=1):
    """The same random matrix on every rank."""
    real, imaginary = np.random.default_rng(seed).uniform(-9, 9, (2, rows, cols))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def spread(whole, block=3):
    return plait.from_numpy(MESH.block_cyclic(whole.shape, block), whole)


def share(whole, dist):
    return whole[np.ix_(dist.global_rows, dist.global_cols)]


def same(got, wanted):
    got = got.to_numpy() if isinstance(got, plait.Array) else got
    assert np.shape(got) == np.shape(wanted), (np.shape(got), np.shape(wanted))
    np.testing.assert_array_equal(got, wanted)


def close(got, wanted):
    got = got.to_numpy() if isinstance(got, plait.Array) else got
    assert np.shape(got) == np.shape(wanted), (np.shape(got), np.shape(wanted))
    np.testing.assert_allclose(got, wanted, atol=1e-10 * np.max(np.abs(wanted), initial=1))


@contextlib.contextmanager
def fails(words, kind=plait.Error):
    """The block raises one and the same error on all ranks."""
    errors = []
    try:
        yield errors
    except kind as error:
        errors.append(error)
    assert errors and words in str(errors[0]), errors
    assert len(set(WORLD.allgather(str(errors[0])))) == 1
