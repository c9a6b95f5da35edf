#!/bin/busybox sh
# shellcheck shell=sh
# The virtual machine's only process. It brings up Soft-RoCE, and then runs each line that comes to
# its second serial port in the host's files, which it sees read-only.
set -e
busybox mkdir -p /proc /sys /dev /host /sbin /usr/bin /usr/sbin
busybox mount -t proc proc /proc
busybox mount -t devtmpfs dev /dev
busybox --install -s
while read -r module; do insmod "/$module.ko"; done </modules
mount -t 9p -o ro,trans=virtio,version=9p2000.L,cache=loose,msize=512000 host /host
mount -t proc proc /host/proc
mount -t sysfs sysfs /host/sys
mount -t devtmpfs dev /host/dev

ip link set lo up
ip address add 10.0.0.100/24 dev eth0
ip link set eth0 up
chroot /host /usr/bin/rdma link add rxe0 type rxe netdev eth0

exec </dev/ttyS1 # Before the word goes out: a port that is not open loses what comes.
stty -echo
echo "guest: ready"
number=0
while read -r line; do
  number=$((number + 1))
  (chroot /host /bin/sh -c "$line"; echo "guest: command $number gave $?") </dev/null 2>&1 &
done
