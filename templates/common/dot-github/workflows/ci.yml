# Set these variables in the repository's settings:
#   SOFTDPA_GIT  the git URL of softdpa
#   DOCA_IMAGE   optional: a container image with NVIDIA's DOCA SDK, dpacc and meson
name: CI
on: [push, pull_request]

jobs:
  softdpa:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y ca-certificates git
      - uses: actions/checkout@v4
      - name: Install softdpa
        env:
          SOFTDPA_GIT: ${{ vars.SOFTDPA_GIT }}
        run: |
          git clone --depth 1 -- "${SOFTDPA_GIT:?set the repository variable SOFTDPA_GIT}" /tmp/softdpa
          /tmp/softdpa/scripts/install /opt/softdpa
          echo /opt/softdpa/bin >>"$GITHUB_PATH"
      - run: softdpa run -- meson setup --werror build && ninja -C build
      - run: softdpa run --strict -- meson test -C build --print-errorlogs

  # Only builds, since running needs a card.
  doca:
    if: vars.DOCA_IMAGE != ''
    runs-on: ubuntu-latest
    container: ${{ vars.DOCA_IMAGE }}
    steps:
      - uses: actions/checkout@v4
      - run: meson setup build && ninja -C build
