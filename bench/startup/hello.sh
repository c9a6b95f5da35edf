#!/usr/bin/env bash
# Usage: bench/startup/hello.sh
# The mean time of 50 runs of hello_bench, from exec to exit, and its peak resident memory.
set -euo pipefail
hello=$(dirname "$0")/../../build/release/bench/startup/hello_bench

measure() {
  local label=$1 start kilobytes
  shift
  start=$(date +%s%N)
  for _ in {1..50}; do "$@" >/dev/null; done
  local tenths=$((($(date +%s%N) - start) / 50 / 100000))
  kilobytes=$(/usr/bin/time -f %M "$@" 2>&1 >/dev/null)
  echo "| $label | $((tenths / 10)).$((tenths % 10)) ms | $((kilobytes / 1024)).$((kilobytes % 1024 * 10 / 1024)) MiB |"
}

printf '| Program | Time | Memory |\n|---|--:|--:|\n'
measure "Hello, world" "$hello"
measure "The same with an unused 1 GiB allocation" "$hello" heap
