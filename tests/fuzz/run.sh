#!/bin/sh
# Runs every fuzzer in a directory.   run.sh DIRECTORY [SECONDS]
# With no time given it is a short run from a fixed seed. What a fuzzer finds is kept in DIRECTORY/found.
set -eu
built=$1
seeds=$(dirname "$0")/seeds
mkdir -p "$built/found"
for fuzzer in "$built"/fuzz_*; do
    [ -x "$fuzzer" ] || continue
    name=${fuzzer##*/fuzz_}
    corpus=$built/corpus/$name
    if [ -n "${2:-}" ]; then
        effort=-max_total_time=$2
    else
        effort="-seed=1 -runs=4000"
        rm -rf "$corpus"
    fi
    mkdir -p "$corpus"
    # shellcheck disable=SC2086 # several options
    if ! "$fuzzer" $effort -timeout=20 -max_len=8192 -artifact_prefix="$built/found/$name-" "$corpus" "$seeds/$name" \
        >"$built/$name.log" 2>&1; then
        tail -n 60 "$built/$name.log"
        echo "fuzz_$name failed. Its input is in $built/found." >&2
        exit 1
    fi
    echo "fuzz_$name: $(tail -n 1 "$built/$name.log")"
done
