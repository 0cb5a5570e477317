AC_PREREQ([2.69])
AC_INIT([kwork], [0.3.0])
AC_CONFIG_SRCDIR([src/event/event.h])
AC_CONFIG_AUX_DIR([build-aux])
AC_CONFIG_HEADERS([config.h])
AM_INIT_AUTOMAKE([1.14 foreign subdir-objects tar-ustar -Wall -Wno-portability])
AM_SILENT_RULES([yes])

AC_PROG_CC
AM_PROG_AR
AC_PROG_RANLIB
AC_PROG_AWK
PKG_PROG_PKG_CONFIG

m4_include([m4/recorder.m4])
m4_include([m4/bpf.m4])

AC_ARG_ENABLE([analyzer],
	[AS_HELP_STRING([--disable-analyzer], [build kwork-record alone, without SQLite])],
	[], [enable_analyzer=yes])
AM_CONDITIONAL([ANALYZER], [test "$enable_analyzer" = yes])

AC_ARG_ENABLE([werror], [AS_HELP_STRING([--enable-werror], [treat warnings as errors])])
WARNING_CFLAGS="-Wall -Wextra -Wshadow -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2"
AS_IF([test "$enable_werror" = yes], [WARNING_CFLAGS="$WARNING_CFLAGS -Werror"])
AC_SUBST([WARNING_CFLAGS])

PKG_CHECK_MODULES([FORMATS], [libtraceevent libzstd zlib])
AS_IF([test "$enable_analyzer" = yes], [
	PKG_CHECK_MODULES([ANALYZER], [sqlite3 >= 3.37 libelf libedit])
])

PKG_CHECK_MODULES([CMOCKA], [cmocka], [have_cmocka=yes], [have_cmocka=no])
AM_CONDITIONAL([CMOCKA], [test "$have_cmocka" = yes])
AS_IF([test "$have_cmocka" = no], [AC_MSG_WARN([no cmocka: make check will skip the unit tests])])

AC_CONFIG_FILES([Makefile])
AC_OUTPUT
