#!/bin/sh
# Usage: run.sh shared|mpi|tcp PROGRAM [OPTION...]
# Runs one benchmark with shared memory, with MPI alone, or with MPI over TCP on loopback.
# RANKS (2) and MPIRUN (mpirun) choose how. More ranks than cores give meaningless times.
set -eu
setting=$1
shift
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

case $setting in
shared) ;;
mpi) export PLAIT_SHARED_MEMORY=0 ;;
tcp) export PLAIT_SHARED_MEMORY=0 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo ;;
*)
    echo "run.sh: the setting is shared, mpi or tcp, not '$setting'" >&2
    exit 2
    ;;
esac
# shellcheck disable=SC2086 # MPIRUN may hold options
exec ${MPIRUN:-mpirun} -np "${RANKS:-2}" "$@" --setting="$setting"
