#!/usr/bin/env bash
# Usage: bench/echo/echo.sh
# An 8-byte echo between DPA threads of two processes, beside ib_send_lat on the same NIC, in a
# network namespace of its own. A virtual machine's cores move from second to second, so there are
# many short rounds, and each ratio is taken within a round.
# shellcheck source=../pair.sh
source "$(dirname "$0")/../pair.sh"

ratio() { awk -v a="$1" -v b="$2" 'BEGIN { print a / b }'; }
for _ in {1..31}; do
  verbs=$(perftest 5 ib_send_lat 8 30000 | awk '{ print 2 * $1 }')
  one=$("$root/build/release/bench/echo/echo_bench" 1 30000)
  many=$("$root/build/release/bench/echo/echo_bench" 128 1000)
  record verbs "$verbs"
  record one "$one"
  record many "$many"
  record one.ratio "$(ratio "$one" "$verbs")"
  record many.ratio "$(ratio "$many" "$one")"
done

cell() { spread "$1" | awk '{ printf "%.2f (%.2f to %.2f)", $1, $2, $3 }'; }
printf '| Work | µs for each round trip | Times the row above |\n|---|--:|--:|\n'
echo "| ib_send_lat | $(cell verbs) | |"
echo "| One DPA thread at each end | $(cell one) | $(cell one.ratio) |"
echo "| 128 DPA threads at each end, with a QP each | $(cell many) | $(cell many.ratio) |"
