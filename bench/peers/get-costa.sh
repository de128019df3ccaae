#!/bin/sh
# Usage: get-costa.sh FOLDER
# Puts conda-forge's COSTA and its adapter into FOLDER. Only COSTA and its C++ runtime are taken
# from the environment, so that it uses the same MPI as the other contestants.
# COSTA_ENV names an environment that has COSTA already; MPICXX names the C++ compiler.
set -eu
peers=$(dirname "$0")
folder=$1
environment=${COSTA_ENV:-$folder/environment}

mkdir -p "$folder"
[ -e "$environment/lib/libcosta.so" ] ||
    micromamba create --yes --quiet --prefix "$environment" --channel conda-forge 'costa=*=mpi_openmpi*'
cp -RL "$environment/include/costa" "$folder"
for library in libcosta.so libstdc++.so.6 libgomp.so.1 libgcc_s.so.1; do
    cp -L "$environment/lib/$library" "$folder"
done

# shellcheck disable=SC2016 # $ORIGIN is for the loader
"${MPICXX:-mpicxx}" -std=c++17 -O2 -shared -fPIC -DOMPI_SKIP_MPICXX -I"$peers/../../include" \
    -isystem "$folder" "$peers/costa_adapter.cpp" -L"$folder" -lcosta -Wl,-rpath,'$ORIGIN' \
    -o "$folder/adapter.so"
