"""A user's program, which tests/bindings/installed.sh runs with the installed package."""

import numpy as np
from mpi4py import MPI

import plait

mesh = plait.Mesh(MPI.COMM_WORLD)
source = mesh.block_cyclic((100, 100), block=(8, 8))
a = plait.wrap(source, np.add.outer(source.global_rows, 1000 * source.global_cols))
b = plait.zeros(mesh.block_cyclic((100, 100), block=(30, 30)))
plait.copy(a.T, b)
assert np.array_equal(b.local, np.add.outer(1000 * b.dist.global_rows, b.dist.global_cols))
assert b.dist.svg().startswith("<svg")
print(plait.__file__)
