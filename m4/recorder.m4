dnl What kwork-record needs.
AC_ARG_ENABLE([static-recorder],
	[AS_HELP_STRING([--enable-static-recorder], [link kwork-record with no shared libraries])])
AS_IF([test "$enable_static_recorder" = yes], [
	PKG_CHECK_MODULES_STATIC([RECORDER], [libtracefs >= 1.6 libzstd zlib])
	RECORDER_LDFLAGS=-static
], [
	PKG_CHECK_MODULES([RECORDER], [libtracefs >= 1.6 libzstd zlib])
])
AC_SUBST([RECORDER_LDFLAGS])
