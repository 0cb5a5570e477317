#include "base/date.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/limits.h"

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

static bool take_zone(const char **text, struct date *date)
{
	int hours, minutes = 0;

	*text += strspn(*text, " ");
	date->has_zone = take_word(text, "Z") || take_word(text, "UTC") || take_word(text, "GMT");
	if (**text != '+' && **text != '-')
		return true;

	int sign = *(*text)++ == '-' ? -1 : 1;

	if (!take_digits(text, 2, 23, &hours) ||
	    ((take_word(text, ":") || isdigit((unsigned char)**text)) &&
	     !take_digits(text, 2, 59, &minutes)))
		return false;
	date->has_zone = true;
	date->zone_seconds = sign * (hours * 3600 + minutes * 60);
	return true;
}

bool date_parse(const char *text, struct date *date)
{
	const char *rest = text;

	*date = (struct date){ 0 };
	date->has_day = take_day(&rest, &date->fields);
	if (date->has_day && !*rest)
		return true;
	if (!date->has_day)
		rest = text;
	else if (!take_word(&rest, "T"))
		rest += strspn(rest, " ");
	return take_time_of_day(&rest, date) && take_zone(&rest, date) && !*rest;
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

int date_to_ns(const struct date *date, int64_t near_ns, int64_t *ns, struct error *err)
{
	const time_t day = NS_PER_DAY / NS_PER_SECOND, near = (time_t)(near_ns / NS_PER_SECOND);
	struct tm fields = date->fields;
	/* This counts the seconds as a clock in the date's zone shows them. */
	time_t shown = fields.tm_hour * 3600 + fields.tm_min * 60 + fields.tm_sec;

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
	bool fits_before = zone_at(date, shown - before) == before;
	bool fits_after = zone_at(date, shown - after) == after;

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
