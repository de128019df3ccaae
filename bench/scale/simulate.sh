#!/bin/sh
# Usage: simulate.sh FOLDER RANKS SIDE [FIRST_CASE [LAST_CASE]]
# Builds the library's core and cluster.c with SimGrid's SMPI (libsimgrid-dev) in FOLDER, and runs
# them on a simulated cluster: 12.5 GB/s each way, and 1 us between any two nodes. Each node has
# NODE_RANKS ranks (1), which share its link, and reach each other through MPI.
# Only the network is simulated; packing takes no time.
set -eu
source=$(cd "$(dirname "$0")/../.." && pwd)
mkdir -p "$1"
cd "$1"
ranks=$2
each=${NODE_RANKS:-1}
nodes=$(((ranks + each - 1) / each))
shift 2

if [ ! -e cluster ] || [ -n "$(find "$source/src" "$source/bench/scale" -newer cluster -type f)" ]; then
    rm -f ./*.o
    for file in "$source"/src/base/*.c "$source"/src/comm/*.c "$source"/src/comm/*/*.c \
        "$source"/src/mesh/*.c "$source"/src/dist/*.c "$source"/src/copy/*.c \
        "$source"/src/copy/*/*.c "$source"/src/array/*.c "$source/bench/scale/cluster.c"; do
        case $file in
        */version.c) continue ;;
        */avx2.c) set_flags=-mavx2 ;;
        */avx512.c) set_flags="-mavx512bw -mavx512dq -mavx512vl" ;;
        *) set_flags= ;;
        esac
        # shellcheck disable=SC2086 # a list
        smpicc -std=gnu11 -O1 -D_GNU_SOURCE -DPLAIT_BUILD -DSMPI_NO_OVERRIDE_MALLOC $set_flags \
            -I"$source/include" -I"$source/src" \
            -include "$source/bench/scale/simulated.h" -c "$file" \
            -o "$(echo "${file#"$source"/}" | tr / -).o"
    done
    smpicc -o cluster ./*.o -lm
fi

cat >cluster.xml <<XML
<?xml version="1.0"?>
<!DOCTYPE platform SYSTEM "https://simgrid.org/simgrid.dtd">
<platform version="4.1">
  <cluster id="cluster" prefix="node" suffix="" radical="1-$nodes" speed="1Gf" core="$each"
           bw="12.5GBps" lat="0.5us" loopback_bw="20GBps" loopback_lat="0.2us"/>
</platform>
XML
seq -f "node%g:$each" "$nodes" >hosts
# In SimGrid 3.32, the Allgatherv that the selector would pick gives wrong results when some ranks
# contribute nothing.
PLAIT_SHARED_MEMORY=0 exec smpirun -np "$ranks" -platform cluster.xml -hostfile hosts \
    --log=root.thres:error --cfg=smpi/simulate-computation:no --cfg=smpi/coll-selector:ompi \
    --cfg=smpi/allgatherv:default \
    --cfg=smpi/barrier:ompi_recursivedoubling --cfg=smpi/iprobe:0 \
    --cfg=smpi/bw-factor:0:1 --cfg=smpi/lat-factor:0:1 --cfg=network/crosstraffic:0 \
    --cfg=smpi/os:0:3e-7:0 --cfg=smpi/ois:0:3e-7:0 --cfg=smpi/or:0:3e-7:0 ./cluster "$@"
