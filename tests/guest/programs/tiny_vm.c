/* Runs a real-mode x86 machine under KVM. Each round exits once for a port, twice for cpuid, and
 * halts. */
#include <err.h>
#include <fcntl.h>
#include <linux/kvm.h>
#include <stdint.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>

#define MEMORY_SIZE 4096
#define ROUNDS 100

int main(void)
{
	static const unsigned char code[] = {
		0xe6, 0x80, /* out 0x80, al */
		0x0f, 0xa2, /* cpuid */
		0x0f, 0xa2, /* cpuid */
		0xf4,	    /* hlt */
		0xeb, 0xf7, /* jmp to the start */
	};
	int machine = ioctl(open("/dev/kvm", O_RDWR), KVM_CREATE_VM, 0);
	void *memory =
		mmap(NULL, MEMORY_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	struct kvm_userspace_memory_region region = { .memory_size = MEMORY_SIZE,
						      .userspace_addr = (uintptr_t)memory };
	struct kvm_regs registers = { .rflags = 2 };
	struct kvm_sregs segments;

	if (machine < 0 || ioctl(machine, KVM_SET_USER_MEMORY_REGION, &region) < 0)
		err(1, "/dev/kvm");
	memcpy(memory, code, sizeof(code));

	int cpu = ioctl(machine, KVM_CREATE_VCPU, 0);

	if (ioctl(cpu, KVM_GET_SREGS, &segments) < 0)
		err(1, "cannot make a CPU");
	segments.cs.base = segments.cs.selector = 0;
	if (ioctl(cpu, KVM_SET_SREGS, &segments) < 0 || ioctl(cpu, KVM_SET_REGS, &registers) < 0)
		err(1, "cannot set the registers");
	/* The port and the halt each come back to this program. */
	for (int i = 0; i < 2 * ROUNDS; i++)
		if (ioctl(cpu, KVM_RUN, 0) < 0)
			err(1, "cannot run the machine");
	return 0;
}
