#!/usr/bin/env bash
# Usage: alone.sh PREFIX
# Each host header compiles as a file's only include, twice over, as C and as C++.
source "$(dirname "$0")/common.sh"

flags=(-I"$prefix/include" -fsyntax-only -Wall -Wextra -Werror -pedantic -Wundef)
for header in "${headers[@]}"; do
  text=$(printf '#include <%s>\n' "$header" "$header" && echo 'int main(void) { return 0; }')
  "${CC:-cc}" -x c -std=c11 -Wstrict-prototypes "${flags[@]}" - <<<"$text"
  "${CXX:-c++}" -x c++ -std=c++11 "${flags[@]}" - <<<"$text"
done
echo "${#headers[@]} headers compile"
