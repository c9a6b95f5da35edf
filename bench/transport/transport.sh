#!/usr/bin/env bash
# Usage: bench/transport/transport.sh
# Runs Debian's perftest on softdpa beside UCX over shared memory, in turn, and prints the median
# and the range of each figure. Everything stays in a network namespace of its own.
# shellcheck source=ucx.sh
source "$(dirname "$0")/ucx.sh"

export UCX_TLS=posix,cma,self
for _ in 1 2 3 4 5; do
  record latency "$(perftest 5 ib_send_lat 8 100000)"
  record latency.ucx "$(ucx 2 tag_lat 8 100000)"
  record bandwidth "$(perftest 4 ib_write_bw 1048576 5000)"
  record bandwidth.ucx "$(ucx 6 tag_bw 1048576 5000)"
  record rate "$(perftest 5 ib_write_bw 8 3000000)"
  record rate.ucx "$(ucx 8 tag_bw 8 3000000 | awk '{ print $1 / 1e6 }')"
done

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
