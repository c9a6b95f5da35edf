# shellcheck shell=bash
# For benchmarks beside UCX.
# shellcheck source=../pair.sh
source "$(dirname "${BASH_SOURCE[0]}")/../pair.sh"

# ucx COLUMN TEST SIZE COUNT: prints one column of the last line of figures.
ucx() {
  pair timeout 60 ucx_perftest -f -t "$2" -s "$3" -n "$4" -w 100 |
    awk -v column="$1" '/^ *(Final: *)?[0-9]/ { sub(/Final:/, ""); value = $column } END { print value }'
}

# row NAME FILE FORMAT: our figure, the one in FILE.ucx, and their ratio.
row() {
  echo "$(spread "$2") $(spread "$2.ucx")" | awk -v name="$1" -v f="$3" '{
    printf "| %s | " f " (" f " to " f ") | " f " (" f " to " f ") | %.2f |\n", name, $1, $2, $3, $4, $5, $6, $1 / $4 }'
}
