#!/usr/bin/env bash
# Usage: bench/startup/dpacc.sh [PREFIX]
# Times dpacc beside a bare compile and link of the same source by clang and lld. Best of five.
set -euo pipefail
tools=$(realpath "${1:-$(dirname "$0")/../../build/release/prefix}")/tools
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Prints a program of $1 RPCs, of ten lines each.
program() {
  echo '#include <doca_dpa_dev.h>'
  for ((i = 1; i <= $1; i++)); do
    cat <<EOF
__dpa_rpc__ uint64_t rpc_$i(doca_dpa_dev_uintptr_t data, uint32_t count, uint64_t seed) {
  uint64_t* words = (uint64_t*)data;
  for (uint32_t k = 0; k < count; ++k) {
    seed = (seed ^ words[k]) * $((i * 2654435761 + 1)) + (seed >> $((i % 31 + 1)));
    if (seed % $((i + 2)) == 0) words[seed % count] += k;
    if (seed < $i) DOCA_DPA_DEV_LOG_INFO("$i: %u %lu\n", k, seed);
  }
  return seed;
}

EOF
  done
}

best_ms() {
  local best=999999999 start took
  for _ in 1 2 3 4 5; do
    start=$(date +%s%N)
    "$@" || return
    took=$((($(date +%s%N) - start) / 1000000))
    best=$((took < best ? took : best))
  done
  echo "$best"
}

row() { printf '%6s %13s %10s %6s %16s\n' "$@"; }
row lines instructions clang+lld dpacc 'with four -mcpu'
for count in 30 250; do
  program "$count" >k.c
  bare=$(best_ms "$tools/dpa-clang" -flto k.c -o k.elf)
  one=$(best_ms "$tools/dpacc" -flto k.c --app-name=app)
  four=$(best_ms "$tools/dpacc" -flto k.c --app-name=app -mcpu=nv-dpa-bf3,nv-dpa-cx7,nv-dpa-cx8,nv-dpa-cx9)
  row "$(wc -l <k.c)" "$("$tools/dpa-objdump" -d k.elf | grep -c '^1000.*:.*	')" "$bare ms" "$one ms" "$four ms"
done
