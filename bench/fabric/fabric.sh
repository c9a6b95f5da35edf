#!/usr/bin/env bash
# Usage: bench/fabric/fabric.sh
# Packet-hops a second of the simulator and of ns-3, on the same topologies and pairs of hosts:
# medians of three interleaved rounds. Then the memory of 100,000 flows among 1,024 hosts.
# shellcheck source=../../scripts/common.sh
source "$(dirname "$0")/../../scripts/common.sh"

softdpa=$root/build/release/prefix/bin/softdpa
peer=$root/build/release/bench/fabric/ns3_peer
cmake "$root/build/release" >/dev/null
cmake --build "$root/build/release" --target ns3_peer >&2
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# star HOSTS, fat_tree K: a topology in HPCC's format, with the hosts first.
star() {
  echo "$(($1 + 1)) 1 $1" $'\n'"$1"
  for ((i = 0; i < $1; ++i)); do echo "$i $1 100Gbps 1us 0"; done
}
fat_tree() {
  local half=$(($1 / 2)) tier=$(($1 * $1 / 2)) hosts=$(($1 ** 3 / 4)) i j
  local nodes=$((hosts + 2 * tier + half * half))
  echo "$nodes $((nodes - hosts)) $((3 * hosts))"
  seq -s ' ' "$hosts" $((nodes - 1))
  for ((i = 0; i < tier; ++i)); do
    for ((j = 0; j < half; ++j)); do
      echo "$((i * half + j)) $((hosts + i)) 100Gbps 1us 0"
      echo "$((hosts + i)) $((hosts + tier + i - i % half + j)) 100Gbps 1us 0"
      echo "$((hosts + tier + i)) $((hosts + 2 * tier + i % half * half + j)) 100Gbps 1us 0"
    done
  done
}

# flows COUNT EXPRESSION: a flow that outlasts the run, from each host i to the one that it gives.
flows() {
  echo "$1"
  for ((i = 0; i < $1; ++i)); do echo "$i $(($2)) 3 100 1000000000000 0"; done
}

ours() {
  "$softdpa" pcc sim -q "$@" --hpcc-topology "$work/topology" --hpcc-flows "$work/flows" |
    awk '$1 == "packet_hops" { hops = $2 } $1 == "wall_seconds" { print hops / $2 }'
}

median() { sort -g "$work/$1" | sed -n 2p; }

# compare NAME OUR_DURATION MEGABITS NS3_SECONDS. The rate fits the one path that ns-3 gives all flows.
compare() {
  rm -f "$work"/{ns3,none,dcqcn}
  for _ in 1 2 3; do
    "$peer" "$work/topology" "$work/flows" "$3" "$4" >>"$work/ns3"
    for algorithm in none dcqcn; do ours $algorithm --duration "$2" >>"$work/$algorithm"; done
  done
  awk -v name="$1" -v peer="$(median ns3)" -v none="$(median none)" -v dcqcn="$(median dcqcn)" \
    'BEGIN { printf "| %s | %.2f | %.1f (%.0f times) | %.1f (%.0f times) |\n", name, peer / 1e6,
             dcqcn / 1e6, dcqcn / peer, none / 1e6, none / peer }'
}

printf '| Million packet-hops a second | ns-3, UDP | DCQCN | No algorithm |\n|---|--:|--:|--:|\n'
star 9 >"$work/topology"
flows 8 8 >"$work/flows"
compare "8 to 1 on a star" 1s 12000 0.015
fat_tree 8 >"$work/topology"
flows 128 '(i + 64) % 128' >"$work/flows"
compare "Fat-tree of 128 hosts" 10ms 5000 0.001
fat_tree 16 >"$work/topology"
flows 1024 '(i + 512) % 1024' >"$work/flows"
compare "Fat-tree of 1,024 hosts" 2ms 1400 0.0005

/usr/bin/time -o "$work/memory" -f '%M %e' "$softdpa" pcc sim -q dcqcn --topology fat-tree:16 \
  --poisson 30% --flows 100000 >"$work/large"
read -r kilobytes seconds <"$work/memory"
printf '\n100,000 web-search flows among 1,024 hosts, with DCQCN: %s completed, %s MiB, %s s\n' \
  "$(awk '$1 == "flows_completed" { print $2 }' "$work/large")" $((kilobytes / 1024)) "$seconds"
