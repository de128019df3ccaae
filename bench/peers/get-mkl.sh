#!/bin/sh
# Usage: get-mkl.sh FOLDER
# Makes FOLDER/scalapack.so, which brings in conda-forge's MKL with its ScaLAPACK for Open MPI. Only
# MKL is taken from the environment, so that it uses the same MPI as the other contestants.
# MKL_ENV names an environment that has MKL already.
set -eu
folder=$1
environment=${MKL_ENV:-$folder/environment}

mkdir -p "$folder"
ls "$environment"/lib/libmkl_scalapack_lp64.so* >/dev/null 2>&1 ||
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge mkl
ln -sf "$(cd "$environment/lib" && pwd)"/libmkl_* "$folder"

set --
for part in scalapack_lp64 blacs_openmpi_lp64 gf_lp64 sequential core; do
    set -- "$@" "$(find "$folder" -maxdepth 1 -name "libmkl_$part.so*" | head -n 1)"
done
# shellcheck disable=SC2016 # $ORIGIN is for the loader
"${MPICC:-mpicc}" -shared -x c /dev/null -x none -Wl,--no-as-needed "$@" -lm -Wl,-rpath,'$ORIGIN' \
    -o "$folder/scalapack.so"
