#!/usr/bin/env bash
# Usage: bench/transport/network.sh
# Debian's perftest on RoCEv2 between two loopback addresses, beside UCX over TCP on the same
# loopback. Medians of five interleaved rounds, in a network namespace of its own.
# shellcheck source=ucx.sh
source "$(dirname "$0")/ucx.sh"

# The client is the one that is given the server's address.
on_two_cards() {
  local side=1
  if [[ ${!#} == 127.0.0.1 ]]; then side=2; fi
  SOFTDPA_ADDRESS=127.0.0.$side SOFTDPA_HOME=$SOFTDPA_HOME/$side on_one_card "$@"
}
launch=on_two_cards
export UCX_TLS=tcp UCX_NET_DEVICES=lo

for _ in 1 2 3 4 5; do
  record latency "$(perftest 5 ib_send_lat 8 20000)"
  record latency.ucx "$(ucx 2 tag_lat 8 20000)"
  record bandwidth "$(perftest 4 ib_write_bw 1048576 1000)"
  record bandwidth.ucx "$(ucx 6 tag_bw 1048576 1000)"
done

echo "| Work | softdpa | UCX over TCP | Ratio |"
echo "|---|--:|--:|--:|"
row "ib_send_lat, 8 B, µs one way" latency %.2f
row "ib_write_bw, 1 MiB, MiB/s" bandwidth %.0f
