#!/usr/bin/env bash
# Usage: bench/transport.sh [ROUNDS]
# Runs Debian's perftest on softdpa beside UCX over shared memory, in turn, and prints the median
# and the range of each figure. Everything stays in a network namespace of its own.
source "$(dirname "$0")/../scripts/common.sh"

prefix=$root/build/release/prefix
if [[ ${1:-} != --inside ]]; then
  need build test bench
  [[ -x $prefix/bin/softdpa && -e $prefix/lib/librdmacm.so.1 ]] || build release OFF
  exec bwrap --dev-bind / / --unshare-net "$0" --inside "${1:-5}"
fi
rounds=$2
SOFTDPA_HOME=$(mktemp -d)
export SOFTDPA_HOME
trap 'rm -rf "$SOFTDPA_HOME"' EXIT
port=18515

# pair COMMAND...: runs it as a server and as a client, and prints what the client does.
pair() {
  "$@" -p $port >/dev/null 2>&1 &
  until grep -qs ":$(printf %04X $port) 0*:0000 0A" /proc/net/tcp{,6}; do
    kill -0 $!
    sleep 0.02
  done
  "$@" -p $port 127.0.0.1 2>/dev/null
  wait $!
}

# Each prints one column of the last line of figures.
perftest() {
  pair "$prefix/bin/softdpa" run --timeout 60 -- "$2" -F -s "$3" -n "$4" |
    awk -v column="$1" '/^ *[0-9]/ { value = $column } END { print value }'
}
ucx() {
  UCX_TLS=posix,cma,self pair timeout 60 ucx_perftest -f -t "$2" -s "$3" -n "$4" -w 100 |
    awk -v column="$1" '/^ *(Final: *)?[0-9]/ { sub(/Final:/, ""); value = $column } END { print value }'
}

record() { echo "$2" >>"$SOFTDPA_HOME/$1"; }
for ((round = 0; round < rounds; round++)); do
  record latency "$(perftest 5 ib_send_lat 8 100000)"
  record latency.ucx "$(ucx 2 tag_lat 8 100000)"
  record bandwidth "$(perftest 4 ib_write_bw 1048576 5000)"
  record bandwidth.ucx "$(ucx 6 tag_bw 1048576 5000)"
  record rate "$(perftest 5 ib_write_bw 8 3000000)"
  record rate.ucx "$(ucx 8 tag_bw 8 3000000 | awk '{ print $1 / 1e6 }')"
done

# spread FILE: the median, the least and the greatest.
spread() { sort -g "$SOFTDPA_HOME/$1" | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)], v[1], v[NR] }'; }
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
