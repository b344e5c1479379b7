#!/usr/bin/env bash
# A distribution's disk, started as syzkaller starts it, and a recording over ssh.
# All traffic stays on this machine's loopback.
# SPDX-License-Identifier: GPL-2.0-or-later

# shellcheck source=tests/other-tools/recording.sh
. "$(dirname "$0")/recording.sh"

install -m 600 "$distribution/key" .

free_port() {
    perl -MIO::Socket::INET -e \
        'print IO::Socket::INET->new(LocalAddr => "127.0.0.1", Listen => 1)->sockport'
}

over_ssh() {
    timeout "$guest_timeout" ssh -F /dev/null -i key -p "$port" -o BatchMode=yes \
        -o IdentitiesOnly=yes -o StrictHostKeyChecking=no -o LogLevel=error \
        -o UserKnownHostsFile=/dev/null root@127.0.0.1 "$@"
}

# boot NIC QEMU-ARGUMENT...
boot() {
    port=$(free_port)
    timeout "$guest_timeout" qemu-system-aarch64 -m 2048 -smp 2 \
        -chardev "socket,id=SOCKSYZ,server=on,wait=off,path=$scratch/monitor" \
        -mon chardev=SOCKSYZ,mode=control -display none -serial stdio -no-reboot \
        -name VM-0 -device virtio-rng-pci \
        -machine virt,virtualization=on,gic-version=max -device "$1,netdev=net0" \
        -netdev "user,id=net0,restrict=on,hostfwd=tcp:127.0.0.1:$port-:22" \
        -hda "$distribution/disk.qcow2" -snapshot -kernel "$distribution/kernel" \
        -initrd "$distribution/initrd" "${@:2}" \
        -append 'root=/dev/vda console=ttyAMA0 net.ifnames=0 nokaslr panic=-1' \
        > console 2>&1 < /dev/null &
    qemu=$!
    until grep -q 'The system is up' console && over_ssh true; do
        kill -0 $qemu || { cat console && return 1; }
        sleep 0.2
    done
}

record_over_ssh() {
    rm -f perf.data
    over_ssh "mkdir /tmp/work && cd /tmp/work && cat > collatz && chmod +x collatz &&
        $record >&2 && cat perf.data" < collatz > perf.data
}

stop() {
    over_ssh poweroff -f
    wait "$qemu"
}

check "it boots" boot virtio-net-pci -cpu max,sve128=on,pauth=off \
    -device pcie-root-port,id=rp1,chassis=1 -device nvme,serial=1,bus=rp1 \
    -device virtio-scsi-pci -device virtio-balloon-pci -device i6300esb -device pvpanic-pci
check "it records" record_over_ssh
check "the trace has every call" has_every_call
over_ssh 'ls -d /sys/bus/{pci/drivers/*/0000:,virtio/drivers/*/virtio}*' > drivers
for driver in pcieport nvme virtio_scsi virtio_balloon 'i6300ESB timer'; do
    check "Linux's $driver has its device" contains drivers "/$driver/"
done
check "it powers off" stop

check "it boots under UEFI, with an e1000" boot e1000 -cpu neoverse-n2 -bios QEMU_EFI.fd
over_ssh 'ls /sys/firmware /sys/bus/coresight/devices' > devices
check "... and goes by ACPI" contains devices '^acpi$'
check "... where it finds the TRBEs" contains devices '^trbe1$'
check "it records" record_over_ssh
check "the trace has every call" has_every_call
check "it powers off" stop
finish
