#!/bin/sh
# Stands in for the unit tests when they cannot be built, so that the summary shows a skip.
echo 'SKIP: the unit tests need cmocka. Install it, and run configure again.' >&2
exit 77
