#!/usr/bin/env bash
# Usage: exported.sh PREFIX
# The libraries export every function that the host headers declare, and no other with our prefixes.
source "$(dirname "$0")/common.sh"

ours='(doca|flexio|softdpa)_\w+'
declared=$(
  printf '#include <%s>\n' "${headers[@]}" |
    clang-19 -x c -I"$prefix/include" -w -fsyntax-only -fno-color-diagnostics -Xclang -ast-dump - |
    grep -E '^.-FunctionDecl' | grep -v "' static" | grep -oP " \K$ours(?= ')" | sort -u
)
exported=$(nm -D --defined-only "$prefix"/lib/*.so | grep -oP " T \K$ours" | sort -u)
diff --label declared --label exported -U0 <(echo "$declared") <(echo "$exported")
echo "$(wc -l <<<"$declared") functions are declared and exported"
