#include "base/date.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"
#include "base/util.h"

#define TM_FIRST_YEAR 1900

/* Each take_ function moves *@text past what it names, or gives false if that is not there. */
static bool take_word(const char **text, const char *word)
{
	if (strncasecmp(*text, word, strlen(word)) != 0)
		return false;
	*text += strlen(word);
	return true;
}

static bool take_digits(const char **text, size_t count, int highest, int *value)
{
	if (strspn(*text, "0123456789") < count)
		return false;
	for (*value = 0; count; count--)
		*value = *value * 10 + *(*text)++ - '0';
	return *value <= highest;
}

static bool take_day(const char **text, struct tm *fields)
{
	if (!take_digits(text, 4, 9999, &fields->tm_year))
		return false;

	const char *separator = **text == '-' ? "-" : **text == '/' ? "/" : "";

	if (!take_word(text, separator) || !take_digits(text, 2, 99, &fields->tm_mon) ||
	    !take_word(text, separator) || !take_digits(text, 2, 99, &fields->tm_mday))
		return false;
	fields->tm_year -= TM_FIRST_YEAR;
	fields->tm_mon--;
	/* Eight digits alone are a number of seconds. */
	return *separator || toupper((unsigned char)**text) == 'T';
}

static bool take_time_of_day(const char **text, struct date *date)
{
	if (!take_digits(text, 2, 23, &date->fields.tm_hour))
		return false;

	bool has_colons = take_word(text, ":");

	if ((!has_colons && !date->has_day) || !take_digits(text, 2, 59, &date->fields.tm_min))
		return false;
	if (has_colons ? !take_word(text, ":") : !isdigit((unsigned char)**text))
		return true;
	if (!take_digits(text, 2, 59, &date->fields.tm_sec))
		return false;
	if ((**text != '.' && **text != ',') || !isdigit((unsigned char)(*text)[1]))
		return true;
	(*text)++;
	for (int64_t unit = NS_PER_SECOND / 10; isdigit((unsigned char)**text); unit /= 10)
		date->fraction_ns += (*(*text)++ - '0') * unit;
	return true;
}

/* Takes one of @count @names, whole or as its first three letters, and any spaces after it. */
static bool take_name(const char **text, const char *const *names, int count, int *place)
{
	size_t size = 0;

	while (isalpha((unsigned char)(*text)[size]))
		size++;
	for (int i = 0; i < count && size >= 3; i++) {
		if (strncasecmp(*text, names[i], size) != 0)
			continue;
		*place = i;
		*text += size + strspn(*text + size, " ");
		return true;
	}
	return false;
}

static void skip_weekday(const char **text)
{
	static const char *const names[] = { "Monday", "Tuesday",  "Wednesday", "Thursday",
					     "Friday", "Saturday", "Sunday" };
	int ignored;

	if (take_name(text, names, ARRAY_SIZE(names), &ignored))
		*text += strspn(*text, ", ");
}

static bool take_month_name(const char **text, struct tm *fields)
{
	static const char *const names[] = { "January",	  "February", "March",	  "April",
					     "May",	  "June",     "July",	  "August",
					     "September", "October",  "November", "December" };

	return take_name(text, names, ARRAY_SIZE(names), &fields->tm_mon);
}

static bool take_day_of_month(const char **text, struct tm *fields)
{
	size_t count = strspn(*text, "0123456789");

	return count && count <= 2 && take_digits(text, count, 99, &fields->tm_mday);
}

/* A year may stand in several places, or in none. */
static void take_missing_year(const char **text, struct date *date)
{
	const char *rest = *text + strspn(*text, " /-");

	if (!date->lacks_year || !take_digits(&rest, 4, 9999, &date->fields.tm_year))
		return;
	date->fields.tm_year -= TM_FIRST_YEAR;
	date->lacks_year = false;
	*text = rest;
}

static bool take_named_day(const char **text, struct date *date)
{
	bool has_month = take_month_name(text, &date->fields);

	if (!take_day_of_month(text, &date->fields))
		return false;
	*text += has_month ? 0 : strspn(*text, " /-");
	if (!has_month && !take_month_name(text, &date->fields))
		return false;
	date->lacks_year = true;
	take_missing_year(text, date);
	take_word(text, ":");
	return true;
}

/* Names such as CST and IST mean several zones, so only those of the local one are known. */
static void take_local_name(const char **text, struct date *date)
{
	tzset();
	for (size_t i = 0; i < 2; i++) {
		const char *rest = *text;

		if (isalpha((unsigned char)*tzname[i]) && take_word(&rest, tzname[i]) &&
		    !isalpha((unsigned char)*rest)) {
			date->local_name = tzname[i];
			*text = rest;
			return;
		}
	}
}

static bool take_zone(const char **text, struct date *date)
{
	int hours, minutes = 0;

	*text += strspn(*text, " ");
	date->has_zone = take_word(text, "Z") || take_word(text, "UTC") || take_word(text, "GMT");
	if (**text != '+' && **text != '-') {
		if (!date->has_zone)
			take_local_name(text, date);
		return true;
	}

	int sign = *(*text)++ == '-' ? -1 : 1;

	if (!take_digits(text, 2, 23, &hours) ||
	    ((take_word(text, ":") || isdigit((unsigned char)**text)) &&
	     !take_digits(text, 2, 59, &minutes)))
		return false;
	date->has_zone = true;
	date->zone_seconds = sign * (hours * 3600 + minutes * 60);
	/* Go prints the zone's name after its offset. */
	if (take_word(text, " "))
		*text += strspn(*text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ");
	return true;
}

/* Leaves *@text and @date as they are if there is no day. */
static void take_any_day(const char **text, struct date *date)
{
	const char *numeric = *text, *named = *text;
	struct date by_number = { .has_day = true }, by_name = by_number;

	if (take_day(&numeric, &by_number.fields)) {
		*date = by_number;
		*text = numeric;
	} else if (take_named_day(&named, &by_name)) {
		*date = by_name;
		*text = named;
	}
}

bool date_parse(const char *text, struct date *date)
{
	*date = (struct date){ 0 };
	skip_weekday(&text);
	take_any_day(&text, date);
	if (date->has_day && !*text)
		return true;
	if (date->has_day && !take_word(&text, "T"))
		text += strspn(text, " _");
	if (!take_time_of_day(&text, date) || !take_zone(&text, date))
		return false;
	take_missing_year(&text, date);
	return !*text;
}

/* Gives the seconds by which the date's zone is ahead of UTC at the moment @seconds. */
static long zone_at(const struct date *date, time_t seconds)
{
	struct tm local = { 0 };

	if (date->has_zone)
		return date->zone_seconds;
	tzset();
	localtime_r(&seconds, &local);
	return local.tm_gmtoff;
}

/* Whether the date's clock, if it was @offset ahead of UTC, can have shown the time @shown. */
static bool fits_offset(const struct date *date, time_t shown, long offset)
{
	time_t seconds = shown - offset;
	struct tm local = { 0 };

	return zone_at(date, seconds) == offset &&
	       (!date->local_name ||
		(localtime_r(&seconds, &local) && !strcmp(local.tm_zone, date->local_name)));
}

static int year_nearest(int month, time_t near)
{
	struct tm then = { 0 };

	gmtime_r(&near, &then);
	return then.tm_year + (then.tm_mon - month > 6) - (month - then.tm_mon > 6);
}

int date_to_ns(const struct date *date, int64_t near_ns, int64_t *ns, struct error *err)
{
	const time_t day = NS_PER_DAY / NS_PER_SECOND, near = (time_t)(near_ns / NS_PER_SECOND);
	struct tm fields = date->fields;
	/* This counts the seconds as a clock in the date's zone shows them. */
	time_t shown = fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec;

	if (date->lacks_year)
		fields.tm_year = year_nearest(fields.tm_mon, near);
	if (date->has_day)
		shown = timegm(&fields);
	else
		shown += (near + zone_at(date, near) - shown + day / 2) / day * day;
	if (fields.tm_mon != date->fields.tm_mon || fields.tm_mday != date->fields.tm_mday)
		return error_set(err, "the calendar has no such day");
	if (shown < 0 || shown * 1.0 >= (double)LIMIT_TIME / NS_PER_SECOND)
		return error_set(err, "a date must lie between 1970 and 2116");

	/* Near a change of the clocks, the time may be meant with the offset before it or after. */
	long before = zone_at(date, shown - day), after = zone_at(date, shown + day);
	bool fits_before = fits_offset(date, shown, before);
	bool fits_after = fits_offset(date, shown, after);

	if (date->local_name && !fits_before && !fits_after)
		return error_set(err,
				 "the local clocks are not on %s at that time; give an offset such "
				 "as +01:00",
				 date->local_name);
	if (before != after && fits_before == fits_after)
		return error_set(err,
				 "a change of the local clocks %s that time; add its zone, such as "
				 "Z or +01:00",
				 fits_before ? "repeats" : "skips");
	*ns = (shown - (fits_before ? before : after)) * NS_PER_SECOND + date->fraction_ns;
	return 0;
}

const char *date_text(int64_t ns, char text[DATE_TEXT_SIZE])
{
	time_t seconds = (time_t)(ns / NS_PER_SECOND);
	struct tm fields = { 0 };

	gmtime_r(&seconds, &fields);

	size_t size = strftime(text, DATE_TEXT_SIZE, "%Y-%m-%dT%H:%M:%S", &fields);

	snprintf(text + size, DATE_TEXT_SIZE - size, ".%09dZ", abs((int)(ns % NS_PER_SECOND)));
	return text;
}
