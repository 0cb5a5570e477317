"""Each syscall that libseccomp knows has the same name here, on each architecture."""
import ctypes
import sys

from harness import make_trace, query

LAST_NUMBER = 470
# libseccomp's name for each architecture, and ours.
ARCHITECTURES = {"x86_64": "x86-64", "x86": "i386", "arm": "arm", "aarch64": "arm64", "ppc": "ppc", "ppc64le": "ppc64",
                 "s390x": "s390x", "riscv64": "riscv64"}

try:
    seccomp = ctypes.CDLL("libseccomp.so.2")
except OSError:
    print("SKIP: no libseccomp")
    sys.exit(77)
seccomp.seccomp_arch_resolve_name.restype = ctypes.c_uint32
seccomp.seccomp_syscall_resolve_num_arch.argtypes = ctypes.c_uint32, ctypes.c_int
seccomp.seccomp_syscall_resolve_num_arch.restype = ctypes.c_char_p

make_trace("all.dat", "".join(f"{100 + n} cpu=0 tid={100 + n} sys_exit id={n} ret=1\n" for n in range(LAST_NUMBER + 1)))
for theirs, ours in ARCHITECTURES.items():
    token = seccomp.seccomp_arch_resolve_name(theirs.encode())
    names = {int(row["num"]): row["name"] for row in query("all.dat", "SELECT num, name FROM spans", "--arch", ours)}
    known = {n: name.decode() for n in names if (name := seccomp.seccomp_syscall_resolve_num_arch(token, n))}
    different = {n: (name, names[n]) for n, name in known.items() if names[n] != name}
    assert len(known) > 250 and not different, (ours, different)
