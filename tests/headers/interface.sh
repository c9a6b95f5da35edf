#!/usr/bin/env bash
# Usage: interface.sh PREFIX [--update]
# Compares what programs can depend on with the list in interface.txt: exported symbols, function
# types, struct layouts, enumerators, settings and rule names. --update rewrites the list.
source "$(dirname "$0")/common.sh"
export LC_ALL=C
here=$(dirname "$0")
list=$here/interface.txt

symbols() {
  local library
  for library in "$prefix"/lib/*.so.*; do
    [[ $library != */libsoftdpa.so.* ]] || continue
    nm -D --defined-only "$library" | awk -v file="${library##*/}" \
      '$2 ~ /[TDBR]/ && $3 !~ /^_[_Z]/ { print "symbol", file, $3 }'
  done
}

functions() {
  sed -nE "s/^.-FunctionDecl.* ((doca|flexio|softdpa)_\w+) '([^']*)'.*/function \1 \3/p"
}

# declarations COMPILER HEADER...
declarations() {
  local compile=("$1" -x c -w -I"$prefix/include" -DDOCA_ALLOW_EXPERIMENTAL_API) text
  text=$(printf '#include <%s>\n' "${@:2}")
  "${compile[@]}" -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump - <<<"$text" | functions
  "${compile[@]}" -g -fno-eliminate-unused-debug-types -c -o - - <<<"$text" | llvm-dwarfdump-19 - |
    awk -v ours="$prefix/include/" -f "$here/layouts.awk"
}

mapfile -t device_headers < <(find "$prefix/include" -name '*.h' -printf '%P\n' |
  grep -vxFf <(printf '%s\n' "${headers[@]}") | grep -v -e '^softdpa/' -e gpi | sort)
current=$({
  symbols
  declarations clang-19 "${headers[@]}"
  declarations "$prefix/tools/dpa-clang" "${device_headers[@]}"
  clang-19 -x c++ -w -I"$prefix/include" -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump \
    "$prefix/include/softdpa_gpi_dev.h" | functions
  "$prefix/bin/softdpa" settings | sed -nE 's/^(\w+) \(.*/setting \1/p'
  sed -nE 's/^RULE\(\w+, +"([^"]+)".*/rule \1/p' "$here/../../src/base/rules.def"
} | sort -u)

if [[ ${2:-} == --update ]]; then
  echo "$current" >"$list"
elif ! diff -U0 "$list" - <<<"$current"; then
  echo "No line of a release may go or change. For new lines, run scripts/update-docs." >&2
  exit 1
fi
