#!/usr/bin/env bash
# Usage: bench/initiators/initiators.sh
# RDMA writes through RDMI and GPI, beside ib_write_bw on the same NIC. Medians of five interleaved
# rounds, in a network namespace of its own.
# shellcheck source=../pair.sh
source "$(dirname "$0")/../pair.sh"

ways=(rdmi gpi gpi-passive)
ours() { "$root/build/release/bench/initiators/initiators_bench" "$@"; }
for _ in 1 2 3 4 5; do
  record small.verbs "$(perftest 5 ib_write_bw 8 500000)"
  for way in "${ways[@]}"; do record "small.$way" "$(ours "$way" 8 500000 | awk '{ print $1 / 1e6 }')"; done
  record large.verbs "$(perftest 4 ib_write_bw 1048576 1024)"
  for way in "${ways[@]}"; do record "large.$way" "$(ours "$way" 1048576 1024)"; done
done

cells() {
  echo "$(spread "$1.$2") $(spread "$1.verbs")" |
    awk -v f="$3" '{ printf f " (" f " to " f ") | %.2f", $1, $2, $3, $1 / $4 }'
}
row() { echo "| $1 | $(cells small "$2" %.1f) | $(cells large "$2" %.0f) |"; }
printf '| Writes through | 8 B, million/s | Ratio | 1 MiB, MiB/s | Ratio |\n|---|--:|--:|--:|--:|\n'
row ib_write_bw verbs
row "RDMI, from a DPA kernel" rdmi
row "GPI, from a CPU thread" gpi
row "GPI, from a CPU thread that never runs the NIC" gpi-passive
