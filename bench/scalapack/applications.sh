#!/bin/bash
# Usage: applications.sh LIBPLAIT_SCALAPACK.SO cp2k|gpaw...
# Times whole runs without and with the stand-in, in turns, and fails unless their energies agree to
# 1e-8. RANKS (2), WATERS (256), TURNS (3) and MPIRUN (mpirun) choose how. PLAIT_PROFILE=1 works.
set -euo pipefail
inputs=$(realpath "$(dirname "$0")")
stand_in=$(realpath "$1")
shift
export OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
read -ra launcher <<<"${MPIRUN:-mpirun} -np ${RANKS:-2}"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp "$inputs/water.inp" "$inputs/silicon.py" .
awk -v waters="${WATERS:-256}" -f "$inputs/water_box.awk" >box.inc

# run PRELOAD COMMAND...: prints the seconds and the energy.
run() {
    local start=$EPOCHREALTIME
    "${launcher[@]}" env LD_PRELOAD="$1" "${@:2}" >log </dev/null || ! cat log >&2
    awk -v start="$start" -v end="$EPOCHREALTIME" \
        '/^ ?ENERGY/ { energy = $NF } END { print end - start, energy; exit energy == "" }' log
}

# median COLUMN
median() {
    cut -d ' ' -f "$1" turns | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

for application; do
    case $application in
    cp2k) command=(cp2k.psmp -i water.inp) ;;
    gpaw) command=(gpaw python silicon.py) ;;
    *) echo "applications.sh: the application is cp2k or gpaw, not '$application'" >&2 && exit 2 ;;
    esac
    for ((turn = 0; turn < ${TURNS:-3}; turn++)); do
        without=$(run "" "${command[@]}")
        with=$(run "$stand_in" "${command[@]}")
        echo "$without $with"
    done >turns
    awk -v name="$application" -v without="$(median 1)" -v with="$(median 3)" '
        { gap = $2 > $4 ? $2 - $4 : $4 - $2; if (!(gap <= worst)) worst = gap; energy = $2 }
        END {
            printf "%s: %.2f s without the stand-in, %.2f s with it: %.2fx. ", name, without, with,
                without / with
            printf "The energy is %s, and differs by %.1e.\n", energy, worst
            exit !(worst <= 1e-8)
        }' turns
done
