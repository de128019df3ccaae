#!/bin/sh
# Usage: run.sh shared|threads|mpi|tcp|hosts-2gbit|hosts-10gbit PROGRAM [OPTION...]
# Runs one benchmark with shared memory, on one rank with a thread for each core, with MPI alone,
# with MPI over TCP on loopback, or with each rank on a host of its own (see
# tests/support/hosts), whose link has that rate.
# RANKS (2) and MPIRUN (mpirun) choose how. More ranks than cores give meaningless times.
set -eu
setting=$1
shift
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1

# A copy that the stand-in handed back would time ScaLAPACK against itself.
case $1 in
*/copies | */shapes) export PLAIT_HAND_BACK="${PLAIT_HAND_BACK:-0}" ;;
esac

ranks=${RANKS:-2}
if [ "$setting" = threads ]; then
    export OMP_NUM_THREADS="$ranks" OMPI_MCA_hwloc_base_binding_policy=none
    export PRTE_MCA_hwloc_default_binding_policy=none
    ranks=1
fi
# shellcheck disable=SC2086 # MPIRUN may hold options
set -- ${MPIRUN:-mpirun} -np "$ranks" "$@" --setting="$setting"

case $setting in
shared | threads) ;;
mpi) export PLAIT_SHARED_MEMORY=0 ;;
tcp) export PLAIT_SHARED_MEMORY=0 OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,tcp OMPI_MCA_btl_tcp_if_include=lo ;;
hosts-2gbit | hosts-10gbit)
    hosts=$(dirname "$0")/../tests/support/hosts
    if ! reason=$(MPIEXEC=$1 "$hosts" --check); then
        echo "Skipped $setting: $reason"
        exit
    fi
    set -- "$hosts" --rate="${setting#hosts-}" "$(yes 1 | head -n "$ranks" | paste -s -d , -)" "$@"
    ;;
*)
    echo "run.sh: the setting is shared, threads, mpi, tcp, hosts-2gbit or hosts-10gbit, not '$setting'" >&2
    exit 2
    ;;
esac
exec "$@"
