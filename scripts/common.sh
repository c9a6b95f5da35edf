# shellcheck shell=bash
# Shared by the scripts in this folder.

set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
jobs=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}

as_root=()
((EUID == 0)) || as_root=(sudo)

update_package_lists() { "${as_root[@]}" apt-get update -qq; }

# need GROUP...: installs the missing packages of `run` and these groups of packages.txt. Where that
# cannot be done, it lists them and goes on, since the same software may be there under other names.
need() {
  local group package missing=()
  while read -r group package; do
    if [[ " run $* " == *" $group "* &&
      $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) != installed ]]; then
      missing+=("$package")
    fi
  done <"$root/scripts/packages.txt"
  ((${#missing[@]})) || return 0

  if command -v apt-get >/dev/null && command -v "${as_root[0]:-env}" >/dev/null; then
    echo "Installing ${missing[*]}" >&2
    update_package_lists || true
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get install -y -qq --no-install-recommends "${missing[@]}" && return
  fi
  echo "softdpa needs these Debian packages, or their equivalents here: ${missing[*]}" >&2
}

# build PRESET TESTS [OPTION...]: configures and builds, with the tests (ON) or without (OFF).
build() {
  (cd "$root" && cmake --preset "$1" -DSOFTDPA_TESTS="$2" --log-level=WARNING >/dev/null &&
    cmake --build --preset "$1" --parallel "$jobs" "${@:3}")
}
