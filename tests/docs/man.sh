#!/bin/sh
# The man pages keep up with the programs.
# shellcheck source=tests/lib.sh
. "${top_srcdir:?}/tests/lib.sh"

docs=$top_srcdir/docs
for command in $("$analyze" --help | sed -n 's/^  \([a-z-]*\)  .*/\1/p'); do
	"$analyze" help "$command"
done | awk -f "$docs/analyze-man.awk" "$docs/kwork-analyze.1.in" - >page
diff "$docs/kwork-analyze.1" page || fail 'kwork-analyze.1 is out of date: run make update-man'

"$top_builddir/kwork-record" --help | grep -o -- ' --[a-z][a-z-]*' | sed 's/^ //; s/-/\\-/g' >options
[ -s options ] || fail 'no options in the help of kwork-record'
while read -r option; do
	grep -qF -- "$option" "$docs/kwork-record.1" || fail "kwork-record.1 lacks $option"
done <options

grep -qx '.B self_ns' "$top_builddir/docs/kwork-schema.7" || fail 'kwork-schema.7 lacks columns'
need groff
for page in "$docs"/*.1 "$top_builddir/docs/kwork-schema.7"; do
	groff -man -Tutf8 -ww -z "$page" 2>stderr
	[ ! -s stderr ] || fail "groff warns about $page"
done
