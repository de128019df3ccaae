/* The plait command. */
#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <plait/version.h>
#include <stdlib.h>

enum { EXIT_USAGE = 2 };
enum { SHOWN_BEFORE = 50, SHOWN_AFTER = 24 }; /* characters around a mistake */

/* What the user typed is shown, and is not to steer the terminal. */
static void print_typed(const char *text, size_t most)
{
    for (size_t i = 0; i < most && text[i]; i++)
        (void)fputc(isspace((byte)text[i]) ? ' ' : isprint((byte)text[i]) ? text[i] : '?', stderr);
}

static void print_failure(void)
{
    (void)fputs("plait: ", stderr);
    print_typed(plait_last_error(), ERROR_LENGTH);
    (void)fputc('\n', stderr);
}

static void point_at_mistake(const layout_spec *spec)
{
    const int before = (int)min64(spec->mistake - spec->text, SHOWN_BEFORE);
    const char *const indent = spec->mistake - before > spec->text ? "  ..." : "  ";
    (void)fputs(indent, stderr);
    print_typed(spec->mistake - before, (size_t)before + SHOWN_AFTER);
    (void)fprintf(stderr, "%s\n%*s^\n", strlen(spec->mistake) > SHOWN_AFTER ? "..." : "",
                  (int)strlen(indent) + before, "");
}

static int misused(bool speaks)
{
    if (speaks) {
        print_failure();
        (void)fputs("Try 'plait --help'.\n", stderr);
    }
    return EXIT_USAGE;
}

static int run(const subcommand *chosen, int argc, char **argv, bool speaks)
{
    request asked;
    char **texts = NULL;
    if (read_options(chosen, argc, argv, &asked, &texts) != PLAIT_OK)
        return misused(speaks);
    plait_status status = PLAIT_OK;
    if (chosen->layouts > 0)
        status = read_layouts(chosen->layouts, texts, chosen->needs_mpi, asked.layouts);
    for (int i = 0; status == PLAIT_OK && speaks && i < chosen->layouts; i++)
        if (asked.layouts[i].spec.abridged)
            (void)fprintf(stderr, "plait: the items that '%s' leaves out are made up\n", texts[i]);
    if (status == PLAIT_OK)
        status = chosen->run(&asked);
    if (status != PLAIT_OK && speaks)
        print_failure();

    int result = status == PLAIT_OK ? EXIT_SUCCESS : EXIT_FAILURE;
    for (int i = 0; i < chosen->layouts; i++) {
        if (asked.layouts[i].spec.mistake && speaks)
            point_at_mistake(&asked.layouts[i].spec);
        if (asked.layouts[i].spec.mistake)
            result = EXIT_USAGE;
        free_layout(&asked.layouts[i]);
    }
    return result;
}

static bool asks_for(int argc, char **argv, const char *brief, const char *full)
{
    for (int i = 1; i < argc && strcmp(argv[i], "--") != 0; i++)
        if (strcmp(argv[i], brief) == 0 || strcmp(argv[i], full) == 0)
            return true;
    return false;
}

static int dispatch(int argc, char **argv)
{
    if (asks_for(argc, argv, "-h", "--help") || (argc > 1 && strcmp(argv[1], "help") == 0)) {
        print_help();
        return EXIT_SUCCESS;
    }
    if (asks_for(argc, argv, "-V", "--version")) {
        printf("plait %s\n", plait_version());
        return EXIT_SUCCESS;
    }
    const subcommand *const chosen = argc > 1 ? find_subcommand(argv[1]) : NULL;
    if (!chosen) {
        plait_fail(PLAIT_ERR_ARGUMENT, "the first argument must be show, explain, time or info");
        return misused(true);
    }
    if (!chosen->needs_mpi)
        return run(chosen, argc - 1, argv + 1, true);
    int rank = 0;
    MPI_Init(NULL, NULL);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    const int result = run(chosen, argc - 1, argv + 1, rank == 0);
    MPI_Finalize();
    return result;
}

int main(int argc, char **argv)
{
    const int result = dispatch(argc, argv);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return result;
    (void)fprintf(stderr, "plait: the output cannot be written: %s\n", strerror(errno));
    return EXIT_FAILURE;
}
