/* Wall-clock times as text: ISO 8601, and the other forms that logs have. */
#pragma once

#include <inttypes.h>
#include <time.h>

#include "base/error.h"

#define NS_PER_DAY (86400 * NS_PER_SECOND)
#define DATE_TEXT_SIZE 48
/* These give printf() a time on the trace's clock exactly, as --time takes it. */
#define SECONDS_FORMAT "%" PRId64 ".%09" PRId64
#define SECONDS(ns) (int64_t)(ns) / NS_PER_SECOND, (int64_t)(ns) % NS_PER_SECOND

struct date {
	struct tm fields;
	int64_t fraction_ns;
	bool has_day, lacks_year, has_zone;
	const char *local_name; /* one of tzname[], if that stands for the zone */
	int zone_seconds;	/* east of UTC */
};

/*
 * Takes the whole text or fails. The forms are 2024-03-28T00:45:30.335Z and 20240328T004530Z. A
 * space may stand for the T, and a comma for the point. The day, the time of day, the seconds and
 * the zone may each be left out. A zone is Z, UTC, GMT, an offset such as +01:00, -0500 or +09, or
 * a name of the local zone. A weekday may come first, and a month may go by its name:
 *
 *   Mar 28 00:45:30.335                 syslog and journalctl
 *   Thu Mar 28 00:45:30 UTC 2024        date and dmesg -T
 *   Thu, 28 Mar 2024 00:45:30 +0000     mail and HTTP
 *   28/Mar/2024:00:45:30 +0000          web servers
 */
bool date_parse(const char *text, struct date *date);
/*
 * Gives the nanoseconds since 1970. A date with no zone is in local time, and fails if a change of
 * the clocks repeats or skips it. One with no day, or no year, gets that closest to @near_ns.
 */
int date_to_ns(const struct date *date, int64_t near_ns, int64_t *ns, struct error *err);
/* Writes @ns since 1970 in UTC, as in 2024-03-28T00:45:30.335160000Z, and gives @text. */
const char *date_text(int64_t ns, char text[DATE_TEXT_SIZE]);
