dnl kwork-record -b and --trigger need libbpf, and clang to build their kernel side.
AC_ARG_WITH([bpf],
	[AS_HELP_STRING([--without-bpf], [build without libbpf and clang, even if they are there])],
	[], [with_bpf=check])
AC_ARG_VAR([CLANG], [the compiler for BPF programs])
have_bpf=no
AS_IF([test "$with_bpf" != no], [
	AC_CHECK_PROGS([CLANG], [clang clang-21 clang-20 clang-19 clang-18 clang-17 clang-16 clang-15 clang-14])
	AS_IF([test "$enable_static_recorder" = yes],
		[PKG_CHECK_MODULES_STATIC([BPF], [libbpf >= 1.0], [have_bpf=yes], [:])],
		[PKG_CHECK_MODULES([BPF], [libbpf >= 1.0], [have_bpf=yes], [:])])
	AC_MSG_CHECKING([whether BPF programs can be built])
	AS_IF([test -n "$CLANG" && echo 'int i;' |
		$CLANG -target bpf -x c -c -o conftest.bpf - 2>&AS_MESSAGE_LOG_FD], [], [have_bpf=no])
	rm -f conftest.bpf
	AC_MSG_RESULT([$have_bpf])
	AS_CASE([$have_bpf,$with_bpf],
		[no,yes], [AC_MSG_ERROR([--with-bpf needs libbpf 1.0 or later, and clang])],
		[no,*], [AC_MSG_WARN([no libbpf or no clang: -b will use ftrace, and --trigger will not work])])
])
AS_IF([test "$have_bpf" = yes], [
	AC_DEFINE([HAVE_BPF], [1], [Define if kwork-record has its BPF programs.])
	AC_C_BIGENDIAN([BPF_TARGET=bpfeb], [BPF_TARGET=bpfel])
	AC_SUBST([BPF_TARGET])
	AC_SUBST([BPF_INCLUDEDIR], [$($PKG_CONFIG --variable=includedir libbpf)])
])
AM_CONDITIONAL([BPF], [test "$have_bpf" = yes])
