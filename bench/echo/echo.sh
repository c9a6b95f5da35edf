#!/usr/bin/env bash
# Usage: bench/echo/echo.sh
# An 8-byte echo between DPA threads of two processes, beside ib_send_lat on the same NIC. Medians
# of five interleaved rounds, in a network namespace of its own.
# shellcheck source=../pair.sh
source "$(dirname "$0")/../pair.sh"

for _ in 1 2 3 4 5; do
  record verbs "$(perftest 5 ib_send_lat 8 100000 | awk '{ print 2 * $1 }')"
  record one "$("$root/build/release/bench/echo/echo_bench" 1 100000)"
  record many "$("$root/build/release/bench/echo/echo_bench" 128 1000)"
done

row() { spread "$2" | awk -v name="$1" '{ printf "| %s | %.2f (%.2f to %.2f) |\n", name, $1, $2, $3 }'; }
printf '| Work | µs for each round trip |\n|---|--:|\n'
row "ib_send_lat" verbs
row "One DPA thread at each end" one
row "128 DPA threads at each end, with a QP each" many
