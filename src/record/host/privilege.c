#include "record/host/privilege.h"

#include <errno.h>
#include <inttypes.h>
#include <linux/capability.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "record/host/system.h"

/* Headers before Linux 5.8 lack these two. */
#define CAPABILITY_PERFMON 38
#define CAPABILITY_BPF 39

/* Root can lack a capability only where something took it away. */
#define CURE(capabilities)                                                                         \
	(geteuid() == 0 ? "give this container or service " capabilities                           \
			: "run as root, such as with sudo, or with " capabilities)

static bool has_capability(unsigned number)
{
	struct __user_cap_header_struct header = { .version = _LINUX_CAPABILITY_VERSION_3 };
	struct __user_cap_data_struct words[_LINUX_CAPABILITY_U32S_3];

	return syscall(SYS_capget, &header, words) == 0 &&
	       words[CAP_TO_INDEX(number)].effective & CAP_TO_MASK(number);
}

static int64_t paranoia(void)
{
	return read_number("/proc/sys/kernel/perf_event_paranoid", 2);
}

/* Debian, Ubuntu and Android add levels above 2, at which CAP_PERFMON is not enough. */
static bool perf_needs_admin(void)
{
	return paranoia() > 2;
}

bool privilege_allows_perf(void)
{
	return has_capability(CAP_SYS_ADMIN) ||
	       (!perf_needs_admin() && has_capability(CAPABILITY_PERFMON));
}

int privilege_explain_perf(struct error *err)
{
	return error_set(
		err,
		"no permission to record perf events (kernel.perf_event_paranoid is %" PRId64
		"): %s",
		paranoia(), perf_needs_admin() ? CURE("CAP_SYS_ADMIN") : CURE("CAP_PERFMON"));
}

/* securityfs tells the mode, but need not be mounted. */
static bool is_locked_down(void)
{
	SCOPED(arena_free) struct arena arena = { 0 };
	const char *mode = read_text(&arena, "/sys/kernel/security/lockdown");
	const char *text = mode ? mode : read_text(&arena, "/proc/cmdline");

	return text && strstr(text, mode ? "[confidentiality]" : "lockdown=confidentiality");
}

int privilege_explain_tracefs(const char *verb, const char *folder, struct error *err)
{
	int cause = errno;

	/* File modes give EACCES. Lockdown gives EPERM, or an empty tracefs if set at boot. */
	if (is_locked_down() || cause == EPERM)
		return error_set(err, "the kernel's lockdown forbids tracing, even to root: boot "
				      "with lockdown=integrity in place of confidentiality, or "
				      "record no tracepoints, as with -k none -e cpu-clock");
	if (cause == EACCES)
		return error_set(err, "no permission to %s %s: %s", verb, folder,
				 CURE("CAP_DAC_OVERRIDE"));
	errno = cause;
	return 0;
}

const char *privilege_cure_for_bpf(void)
{
	if (privilege_allows_perf() &&
	    (has_capability(CAP_SYS_ADMIN) || has_capability(CAPABILITY_BPF)))
		return NULL;
	return perf_needs_admin() ? CURE("CAP_SYS_ADMIN") : CURE("CAP_BPF and CAP_PERFMON");
}

const char *privilege_cure_for_symbols(int64_t restriction)
{
	if (restriction < 2)
		return CURE("CAP_SYSLOG");
	return has_capability(CAP_SYSLOG) ? "run sysctl kernel.kptr_restrict=1"
					  : "run as root after: sysctl kernel.kptr_restrict=1";
}
