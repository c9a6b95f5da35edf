#!/usr/bin/env bash
# Usage: softdpa run -- pyverbs.sh FOLDER MODULE...
# Runs modules of rdma-core's own test suite, unpacked into FOLDER. The suite asks sysfs for the
# device's network interface, so it is shown a sysfs in which that is the loopback.
set -euo pipefail
folder=$1
shift

cp -r /usr/share/doc/rdma-core/tests "$folder/"
cd "$folder"
gunzip tests/*.gz
PATH=$PATH:/usr/sbin:/sbin exec bwrap --dev-bind / / --unshare-net --tmpfs /sys/class \
  --dir /sys/class/infiniband/mlx5_0/device/net/lo \
  /usr/bin/python3 tests/run_tests.py --dev mlx5_0 -v "${@/#/test_}"
