# shellcheck shell=bash disable=SC2034  # for the scripts that source this
# The machines that a guest can be.

all_targets='x86-6.1 x86-6.1-rt x86-6.12 x86-new x86-new-rt ppc64le arm32 arm64 s390x'

# describe_target NAME: set suite, arch, image, triple, qemu, qemu_package, console and bus.
describe_target() {
	case $1 in
	x86-6.1) suite=bookworm arch=amd64 image=amd64 ;;
	x86-6.1-rt) suite=bookworm arch=amd64 image=rt-amd64 ;;
	x86-6.12) suite=trixie arch=amd64 image=amd64 ;;
	x86-new) suite=trixie-backports arch=amd64 image=amd64 ;;
	x86-new-rt) suite=trixie-backports arch=amd64 image=rt-amd64 ;;
	ppc64le) suite=bookworm arch=ppc64el image=powerpc64le ;;
	arm32) suite=bookworm arch=armhf image=armmp ;;
	arm64) suite=trixie arch=arm64 image=arm64 ;;
	s390x) suite=bookworm arch=s390x image=s390x ;;
	*)
		echo "unknown target '$1': the targets are $all_targets" >&2
		exit 2
		;;
	esac
	case $arch in
	amd64)
		triple=x86_64-linux-gnu qemu_package=qemu-system-x86 console=ttyS0 bus=pci
		qemu=(qemu-system-x86_64 -M q35 -cpu max)
		;;
	ppc64el)
		triple=powerpc64le-linux-gnu qemu_package=qemu-system-ppc console=hvc0 bus=pci
		qemu=(qemu-system-ppc64 -M 'pseries,x-vof=on,ic-mode=xics' -cpu power9)
		;;
	armhf)
		triple=arm-linux-gnueabihf qemu_package=qemu-system-arm console=ttyAMA0 bus=device
		qemu=(qemu-system-arm -M 'virt,highmem=off' -cpu cortex-a15)
		;;
	arm64)
		triple=aarch64-linux-gnu qemu_package=qemu-system-arm console=ttyAMA0 bus=device
		qemu=(qemu-system-aarch64 -M virt -cpu cortex-a72)
		;;
	s390x)
		triple=s390x-linux-gnu qemu_package=qemu-system-misc console=ttysclp0 bus=ccw
		qemu=(qemu-system-s390x -M s390-ccw-virtio -cpu max)
		;;
	esac
}

# require PROGRAM PACKAGE: without the program, exit with the status that skips a test.
require() {
	command -v "$1" >/dev/null && return
	echo "$1 is missing: apt-get install --no-install-recommends $2" >&2
	exit 77
}
