#!/usr/bin/env bash
# Usage: bench/transport/transport.sh
# Runs Debian's perftest on softdpa beside UCX over shared memory, in turn, and prints the median
# and the range of each figure. Everything stays in a network namespace of its own.
# shellcheck source=../pair.sh
source "$(dirname "$0")/../pair.sh"

ucx() {
  UCX_TLS=posix,cma,self pair timeout 60 ucx_perftest -f -t "$2" -s "$3" -n "$4" -w 100 |
    awk -v column="$1" '/^ *(Final: *)?[0-9]/ { sub(/Final:/, ""); value = $column } END { print value }'
}

for _ in 1 2 3 4 5; do
  record latency "$(perftest 5 ib_send_lat 8 100000)"
  record latency.ucx "$(ucx 2 tag_lat 8 100000)"
  record bandwidth "$(perftest 4 ib_write_bw 1048576 5000)"
  record bandwidth.ucx "$(ucx 6 tag_bw 1048576 5000)"
  record rate "$(perftest 5 ib_write_bw 8 3000000)"
  record rate.ucx "$(ucx 8 tag_bw 8 3000000 | awk '{ print $1 / 1e6 }')"
done

row() {
  echo "$(spread "$2") $(spread "$2.ucx")" | awk -v name="$1" -v f="$3" '{
    printf "| %s | " f " (" f " to " f ") | " f " (" f " to " f ") | %.2f |\n", name, $1, $2, $3, $4, $5, $6, $1 / $4 }'
}
echo "| Work | softdpa | UCX | Ratio |"
echo "|---|--:|--:|--:|"
row "ib_send_lat, 8 B, µs one way" latency %.2f
row "ib_write_bw, 1 MiB, MiB/s" bandwidth %.0f
row "ib_write_bw, 8 B, million/s" rate %.1f

idle=$root/build/release/bench/transport/idle_qps_bench
if [[ -x $idle ]]; then
  echo
  "$idle"
fi
