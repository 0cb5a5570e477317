/* Builds a perf.data or a trace.dat from a script, for tests. */
#include "tests/helper/mktrace.h"

#include <fcntl.h>
#include <getopt.h>

struct settings settings = { .abi = { .long_size = 8, .page_size = 4096 }, .version = 7 };

static const struct option options[] = {
	{ "big-endian", no_argument, NULL, 'b' },
	{ "32", no_argument, NULL, '3' },
	{ "pipe", no_argument, NULL, 'p' },
	{ "compress", required_argument, NULL, 'z' },
	{ "file-version", required_argument, NULL, 'v' },
	{ "page-size", required_argument, NULL, 's' },
	{ "clock", required_argument, NULL, 'k' },
	{ "cpus", required_argument, NULL, 'c' },
	{ "threads", no_argument, NULL, 't' },
	{ "overwrite", no_argument, NULL, 'w' },
	{ 0 },
};

int create_output(const char *path)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0644);

	if (fd < 0)
		must(error_errno(&failure, "%s", path));
	return fd;
}

static void set_option(int option)
{
	switch (option) {
	case 'o':
		settings.path = optarg;
		break;
	case 'b':
		settings.abi.big_endian = true;
		break;
	case '3':
		settings.abi.long_size = 4;
		break;
	case 'p':
		settings.pipe = true;
		break;
	case 'z':
		settings.compressed2 = !strcmp(optarg, "zstd2");
		if (!compression_from_name(settings.compressed2 ? "zstd" : optarg,
					   &settings.compression))
			die("unknown compression '%s'", optarg);
		break;
	case 'v':
		settings.version = (int)to_number(optarg);
		break;
	case 's':
		settings.abi.page_size = to_number(optarg);
		break;
	case 'k':
		settings.clock = optarg;
		break;
	case 'c':
		settings.cpus = to_number(optarg);
		break;
	case 't':
		settings.threads = true;
		break;
	case 'w':
		settings.overwrite = true;
		break;
	default:
		die("usage: mktrace [OPTION]... -o FILE <SCRIPT; see tests/helper/README.md");
	}
}

int main(int argc, char **argv)
{
	for (int option; (option = getopt_long(argc, argv, "o:", options, NULL)) != -1;)
		set_option(option);

	const char *suffix = settings.path ? strrchr(settings.path, '.') : NULL;

	if (optind < argc || !suffix ||
	    (strcmp(suffix, ".data") != 0 && strcmp(suffix, ".dat") != 0))
		die("name the output with -o NAME.data or -o NAME.dat");

	const struct target *target = strcmp(suffix, ".data") ? &tracedat_target : &perf_target;
	struct tracing_metadata meta = { .abi = settings.abi };

	add_builtin_formats(&settings.abi);
	target->start();
	run_script(stdin, target, &meta);
	store_wanted_formats(&meta);
	target->finish(&meta);
	tracing_metadata_free(&meta);
	return 0;
}
