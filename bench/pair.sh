# shellcheck shell=bash
# For benchmarks of two processes. Sourcing this restarts the script in a network namespace of its own.
# shellcheck source=../scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../scripts/common.sh"

prefix=$root/build/release/prefix
if [[ ${1:-} != --inside ]]; then
  exec bwrap --dev-bind / / --unshare-net "$0" --inside
fi
SOFTDPA_HOME=$(mktemp -d)
export SOFTDPA_HOME
trap 'rm -rf "$SOFTDPA_HOME"' EXIT
port=18515

# pair COMMAND...: runs it as a server and as a client, and prints what the client does.
pair() {
  "$@" -p $port >/dev/null 2>&1 &
  until grep -qs ":$(printf %04X $port) 0*:0000 0A" /proc/net/tcp{,6}; do
    kill -0 $! || exit
    sleep 0.02
  done
  "$@" -p $port 127.0.0.1 2>/dev/null
  wait $!
}

on_one_card() { "$prefix/bin/softdpa" run --timeout 60 -- "$@"; }

# perftest COLUMN PROGRAM SIZE COUNT: prints one column of the last line of figures. $launch may name
# what runs each end.
perftest() {
  pair "${launch:-on_one_card}" "$2" -F -s "$3" -n "$4" |
    awk -v column="$1" '/^ *[0-9]/ { value = $column } END { print value }'
}

record() { [[ -n $2 ]] && echo "$2" >>"$SOFTDPA_HOME/$1"; }

# spread FILE: the median, the least and the greatest.
spread() { sort -g "$SOFTDPA_HOME/$1" | awk '{ v[NR] = $1 } END { print v[int((NR + 1) / 2)], v[1], v[NR] }'; }
