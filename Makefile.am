# Each folder's Makemodule.am adds to these lists.
bin_PROGRAMS =
check_PROGRAMS =
libcommon_a_SOURCES =
libanalyzer_a_SOURCES =
dist_man_MANS =
BUILT_SOURCES =
CLEANFILES =
TESTS =
EXTRA_DIST = LICENSE README.md bootstrap samples \
	debian/changelog debian/control debian/copyright debian/kwork-analyze.install \
	debian/kwork-record.install debian/rules debian/source/format

AM_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -I$(srcdir) -I$(srcdir)/src \
	$(FORMATS_CFLAGS) $(ANALYZER_CFLAGS)
# Paired loads of fields just stored one by one stall the CPU, and the hot paths are full of them.
AM_CFLAGS = -std=gnu11 -pthread -fno-tree-slp-vectorize $(WARNING_CFLAGS)
# The readers take their sizes from untrusted files, so every narrowing there must be deliberate.
formats/%.o src/event/%.o: WARNING_CFLAGS += -Wconversion -Wno-sign-conversion
ARFLAGS = cr

# Both programs link libcommon.a. It is an archive, so the recorder takes only what it calls.
noinst_LIBRARIES = libcommon.a
if ANALYZER
noinst_LIBRARIES += libanalyzer.a
endif
common_libs = libcommon.a $(FORMATS_LIBS)
analyzer_libs = libanalyzer.a $(common_libs) $(ANALYZER_LIBS) -lm

include queries/Makemodule.am
include src/base/Makemodule.am
include src/catalog/Makemodule.am
include src/event/Makemodule.am
include src/symbols/Makemodule.am
include formats/Makemodule.am
include src/model/Makemodule.am
include src/store/Makemodule.am
include src/output/Makemodule.am
include src/report/Makemodule.am
include src/convert/Makemodule.am
include src/html/Makemodule.am
include src/cli/Makemodule.am
include src/analyze/Makemodule.am
include src/record/Makemodule.am
include src/record/bpf/Makemodule.am
include fleet/Makemodule.am
include docs/Makemodule.am
include completion/Makemodule.am
include tests/Makemodule.am
