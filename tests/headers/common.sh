# shellcheck shell=bash
# Sets `prefix`, from the first argument, and `headers`: those of it that host code can include.

set -euo pipefail
prefix=$1
mapfile -t headers < <(
  cd "$prefix/include"
  find . -name '*.h' -printf '%P\n' |
    awk '$0 == "doca_dev.h" || !/_dev([_.\/]|$)|-dev\/|dpaintrin|libc\//' | sort
)
[[ " ${headers[*]} " == *" doca_dev.h "* ]]
