#!/usr/bin/env bash
# Usage: bench/dcqcn/dcqcn.sh [PREFIX [OPTION...]]
# The experiments of the DCQCN paper, as docs/simulator.md reports them. The options go to each run
# of DCQCN. Rates are on the wire, in Gb/s; ranges are over the seeds.
set -euo pipefail
prefix=${1:-$(dirname "$0")/../../build/release/prefix}
extra=("${@:2}")

# sim SCENARIO ALGORITHM OPTION...
sim() {
  local options=("${@:2}")
  [[ $2 == none ]] || options+=("${extra[@]}")
  "$prefix/bin/softdpa" pcc sim -q -s "$prefix/samples/doca_pcc/scenarios/dcqcn_$1.yaml" "${options[@]}"
}

# rate_of FLOW SEEDS SCENARIO ALGORITHM OPTION...: the median, and the range.
rate_of() {
  for ((seed = 1; seed <= $2; ++seed)); do sim "${@:3}" --seed $seed --csv -; done |
    awk -F, -v flow="$1" '$2 == flow { print $9 * 1106 / 1024 }' | sort -g |
    awk '{ v[NR] = $1 } END { printf "%.1f (%.1f to %.1f)", v[int((NR + 1) / 2)], v[1], v[NR] }'
}

rejected=(--param RATE_PERIOD=1500000 --param BYTE_PERIOD=150000 --param G=4096
  --set switch.ecn_min=40KB --set switch.ecn_max=40KB)
short=(--duration 10ms --warmup 5ms)

printf '| Experiment | Result |\n|---|---|\n'
echo "| Two flows | $(rate_of 0 3 fairness dcqcn); $(rate_of 1 3 fairness dcqcn) |"
echo "| The same, with the rejected parameters | $(rate_of 0 1 fairness dcqcn "${rejected[@]}");" \
  "$(rate_of 1 1 fairness dcqcn "${rejected[@]}") |"
for senders in 2 4 8 19; do
  sim incast dcqcn --set traffic.senders=$senders | awk -v n=$senders '{ v[$1] = $2 } END {
    printf "| Incast of %d | %.1f in all; queue at most %.0f KB |\n", n,
           v["total_goodput_gbps"] * 1106 / 1024, v["queue_max_bytes"] / 1024 }'
done
for flow in 0 3; do
  echo "| Unequal paths, H$((flow + 1)) | PFC alone $(rate_of $flow 15 unequal_paths none "${short[@]}");" \
    "DCQCN $(rate_of $flow 5 unequal_paths dcqcn) |"
done
for senders in 4 6; do
  more=(--set "traffic.1.senders=$senders")
  echo "| Victim, $senders senders | PFC alone $(rate_of 0 15 victim none "${short[@]}" "${more[@]}");" \
    "DCQCN $(rate_of 0 15 victim dcqcn "${more[@]}") |"
done
