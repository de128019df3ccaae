"""peers.py FOLDER COMMAND...: passes files from NumPy and SciPy through plait, and back to them.

COMMAND runs convert.c. The exit status is 1 if any array comes back changed.
"""

import itertools
import os
import subprocess
import sys

import numpy as np
import scipy.io
import scipy.sparse

RANDOM = np.random.default_rng(1)
PLAIT_TYPES = {"float": "f4", "double": "f8", "complex double": "c16", "int32": "i4", "int64": "i8"}
# What plait_inspect reports, where that is not the file's own type.
WIDER = {"b1": "u1", "i1": "i4", "i2": "i4", "u2": "i4", "u4": "i8", "u8": "i8", "f2": "f4"}


def sample(code, shape):
    dtype = np.dtype(code)
    if dtype.kind == "b":
        return RANDOM.integers(2, size=shape).astype(dtype)
    if dtype.kind in "iu":
        limits = np.iinfo(dtype)
        return RANDOM.integers(limits.min, min(limits.max, 2**63 - 1), shape, dtype, endpoint=True)
    values = RANDOM.standard_normal(shape) * 10.0 ** RANDOM.integers(-4, 4, shape)
    return np.asarray(values + 1j * sample("f8", shape) if dtype.kind == "c" else values, dtype)


def npy_cases():
    """Yields a function that writes a file, the type to load it as, and what should come back."""

    def case(array, target="own", version=None):
        code = array.dtype.str[1:]
        wanted = array.astype(PLAIT_TYPES.get(target) or WIDER.get(code, code))
        wanted = wanted.reshape(wanted.shape + (1,) * (2 - wanted.ndim))
        return lambda file: np.lib.format.write_array(file, array, version), target, wanted

    codes = "b1 u1 i1 u2 i2 u4 i4 u8 i8 f2 f4 f8 c8 c16".split()
    versions = itertools.cycle([(1, 0), (2, 0), (3, 0)])
    for code in codes:
        array = sample(code, (7, 5))
        swapped = array.astype(array.dtype.newbyteorder(), order="F")
        yield case(array, version=next(versions))
        yield case(swapped, "complex double", next(versions))
    for shape in [(), (11,), (0,), (0, 4), (4, 0), (1, 9)]:
        yield case(sample("f8", shape))
    for shape in [(5, 4, 3), (2, 0, 3), (2, 3, 1, 2, 5, 4)]:
        yield case(sample("c8", shape))
        yield case(sample("i2", shape).astype(">i2", order="F"))
    yield case(sample("i4", (5, 12)).view("V12"))
    yield case(sample("f8", (6, 6)), "float")
    yield case(sample("u1", (6, 6)), "int32")
    yield case(np.arange(2**16, dtype="u2").view("f2").reshape(256, 256))


def mtx_cases():
    def case(matrix, **options):
        dense = matrix.toarray() if scipy.sparse.issparse(matrix) else matrix
        wanted = (dense != 0).astype("f8") if options.get("field") == "pattern" else dense
        options["precision"] = 17
        return lambda file: scipy.io.mmwrite(file, matrix, "a\ncomment", **options), "own", wanted

    for code in ["f8", "c16", "i8"]:
        a = sample(code, (6, 6)) * (RANDOM.random((6, 6)) < 0.4)
        a = a // 4 if code == "i8" else a
        matrices = {"general": a[:, :4], "symmetric": a + a.T, "skew-symmetric": a - a.T}
        if code == "c16":
            matrices["hermitian"] = a + a.conj().T
        for symmetry, matrix in matrices.items():
            # SciPy 1.10 writes such an array with its diagonal, and cannot read it itself.
            if (code, symmetry) != ("c16", "skew-symmetric"):
                yield case(matrix, symmetry=symmetry)
            yield case(scipy.sparse.coo_matrix(matrix), symmetry=symmetry)
        yield case(scipy.sparse.coo_matrix(a + a.T), field="pattern")


def main(folder, *command):
    os.chdir(folder)
    cases = [(case, ".npy") for case in npy_cases()] + [(case, ".mtx") for case in mtx_cases()]
    arguments = []
    for number, ((write, target, _), ending) in enumerate(cases):
        with open(f"from{number}", "wb") as file:
            write(file)
        arguments += [target, f"from{number}", f"to{number}{ending}"]
    subprocess.run([*command, *arguments], check=True)

    wrong = 0
    for number, ((_, _, wanted), ending) in enumerate(cases):
        found = (np.load if ending == ".npy" else scipy.io.mmread)(f"to{number}{ending}")
        if found.dtype != wanted.dtype or not np.array_equal(found, wanted, wanted.dtype.kind == "f"):
            print(f"case {number}: {found!r} is not {wanted!r}")
            wrong += 1
    print(f"{len(cases) - wrong} of {len(cases)} files came back right")
    return wrong > 0


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
