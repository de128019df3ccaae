#include "cli/options.h"

#include "cli/words.h"

#include <ctype.h>
#include <getopt.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { USUAL_COLUMNS = 80 };

static const subcommand subcommands[] = {
    {"show", show, 1, false, "sac", "one layout, such as '12x12 cyclic 2 on 2x3'"},
    {"explain", explain, 2, false, "sjactr",
     "two layouts, such as '12x12 cyclic 2 on 2x3' 'cyclic 3'"},
    {"time", time_move, 2, true, "trS", "two layouts, such as '4000x4000 cyclic 32' 'cyclic 128'"},
    {"info", report_machines, 0, true, "a", "no layout"}};

static const struct option options[] = {
    {"svg", no_argument, NULL, 's'},           {"json", no_argument, NULL, 'j'},
    {"all", no_argument, NULL, 'a'},           {"color", required_argument, NULL, 'c'},
    {"type", required_argument, NULL, 't'},    {"reduce", no_argument, NULL, 'r'},
    {"seconds", required_argument, NULL, 'S'}, {NULL, 0, NULL, 0}};

void print_help(void)
{
    puts("Usage: plait show LAYOUT           who holds what\n"
         "       plait explain FROM TO       how a copy would go, and what it would cost\n"
         "       mpirun plait time FROM TO   time and verify that copy, beside memcpy\n"
         "       mpirun plait info           the kernels and transports in use\n"
         "\n"
         "A layout is SHAPE KIND [on MESH] [VIEW...], in quotes. Case and spaces do not matter.\n"
         "TO may leave out the shape and the mesh of FROM.\n"
         "\n"
         "  1000x500 block-cyclic 64 on 2x3      ScaLAPACK's; also: cyclic 64x32 from 1,2\n"
         "  1000x500 block on 6                  one block for each rank\n"
         "  64x64x64 pencils 0,1 on 2x3          also: slabs 0, bricks, bricks 1x2x3\n"
         "  4x4x4 boxes (0:4,0:1,0:4) (0:4,1:4,0:4)\n"
         "  14 multivector 2 align 3 on 2x3      blocks of 2, dealt over all ranks\n"
         "  14x4 projected 2 onto col 1 on 2x3   also: onto row 0; duplicated: onto cols, rows\n"
         "  12x12 matrix 2 on 2x3                rows and columns as in those projections\n"
         "  4x4 multiscalar at 0,all on 2x3      not divided; here, on each rank of mesh row 0\n"
         "  10x7 (all slabs, whole) on 2x2       rows and columns, each whole or over the mesh's\n"
         "  9x9 (rows 2, cols 4+5) on 2x2        rows, cols or all, in blocks, slabs or pieces\n"
         "  5x5 tiles 2+3 x 3+2 owners 0,1,0,0 on 1x2\n"
         "\n"
         "  MESH: 6, 2x3, 2x3 by rows, 1x3 ranks 4-6\n"
         "  VIEW: view 4x5 from 2,3, transposed, permuted 2,0,1, diagonal\n"
         "\n"
         "Options:\n"
         "  --svg           show, explain: draw a picture\n"
         "  --json          explain: print JSON\n"
         "  --color WHEN    show, explain: always, never, or auto (on terminals, unless NO_COLOR)\n"
         "  --all           show, explain, info: list all ranks or machines, and estimate nothing\n"
         "  --type TYPE     explain, time: float, double (the default), complex-float,\n"
         "                  complex-double, int32, int64 or byte\n"
         "  --reduce        explain, time: sum the duplicates of FROM instead of copying one\n"
         "  --seconds S     time: spend about S seconds on each line of the table (0.3)\n"
         "  -h, --help      print this; `man plait` has more\n"
         "  -V, --version   print the version");
}

const subcommand *find_subcommand(const char *name)
{
    for (size_t i = 0; i < sizeof subcommands / sizeof *subcommands; i++)
        if (strcmp(name, subcommands[i].name) == 0)
            return &subcommands[i];
    return NULL;
}

static plait_status read_type(const char *text, plait_type *type)
{
    caption name = words("%s", text);
    for (char *letter = name.text; *letter; letter++)
        if (*letter == '-' || *letter == '_')
            *letter = ' ';
    for (*type = PLAIT_FLOAT; is_type(*type); ++*type)
        if (strcasecmp(name.text, plait_type_name(*type)) == 0)
            return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT,
                      "--type is \"%s\", but must be float, double, complex-float, complex-double, "
                      "int32, int64 or byte",
                      text);
}

static bool terminal_wants_colour(void)
{
    const char *const refusal = getenv("NO_COLOR");
    const char *const terminal = getenv("TERM");
    return isatty(STDOUT_FILENO) && !(refusal && *refusal) &&
           !(terminal && strcmp(terminal, "dumb") == 0);
}

static plait_status read_colour(const char *text, bool *colour)
{
    if (strcasecmp(text, "auto") == 0)
        *colour = terminal_wants_colour();
    else if (strcasecmp(text, "always") == 0 || strcasecmp(text, "never") == 0)
        *colour = tolower((byte)*text) == 'a';
    else
        return plait_fail(PLAIT_ERR_ARGUMENT,
                          "--color is \"%s\", but must be always, never or auto", text);
    return PLAIT_OK;
}

static plait_status read_seconds(const char *text, double *seconds)
{
    char *end = NULL;
    *seconds = strtod(text, &end);
    if (end > text && !*end && *seconds >= 0 && *seconds <= 60)
        return PLAIT_OK;
    return plait_fail(PLAIT_ERR_ARGUMENT, "--seconds is \"%s\", but must be from 0 to 60", text);
}

static plait_status choose_format(output_format format, request *asked)
{
    if (asked->format != AS_TEXT && asked->format != format)
        return plait_fail(PLAIT_ERR_ARGUMENT, "--svg and --json exclude each other");
    asked->format = format;
    return PLAIT_OK;
}

static plait_status apply(int letter, const char *value, request *asked)
{
    switch (letter) {
    case 's':
    case 'j':
        return choose_format(letter == 's' ? AS_SVG : AS_JSON, asked);
    case 'c':
        return read_colour(value, &asked->colour);
    case 't':
        return read_type(value, &asked->type);
    case 'S':
        return read_seconds(value, &asked->seconds);
    case 'r':
        asked->op = PLAIT_SUM;
        return PLAIT_OK;
    default:
        asked->all_ranks = true;
        return PLAIT_OK;
    }
}

static int terminal_columns(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col
                                                                           : USUAL_COLUMNS;
}

plait_status read_options(const subcommand *chosen, int argc, char **argv, request *asked,
                          char ***texts)
{
    *asked = (request){.colour = terminal_wants_colour(),
                       .columns = terminal_columns(),
                       .type = PLAIT_DOUBLE,
                       .op = PLAIT_REPLACE,
                       .seconds = 0.3};
    for (int index = 0, letter = 0;
         (letter = getopt_long(argc, argv, ":", options, &index)) != -1;) {
        if (letter == ':')
            return plait_fail(PLAIT_ERR_ARGUMENT, "%s needs a value", argv[optind - 1]);
        if (letter == '?')
            return plait_fail(PLAIT_ERR_ARGUMENT, "there is no option %s",
                              optopt && strncmp(argv[optind - 1], "--", 2) != 0
                                  ? words("-%c", optopt).text
                                  : argv[optind - 1]);
        if (!strchr(chosen->options, letter))
            return plait_fail(PLAIT_ERR_ARGUMENT, "%s has no option --%s", chosen->name,
                              options[index].name);
        TRY(apply(letter, optarg, asked));
    }
    if (asked->op == PLAIT_SUM && asked->type == PLAIT_BYTE)
        return plait_fail(PLAIT_ERR_ARGUMENT, "bytes can be copied, but not summed");
    if (argc - optind != chosen->layouts)
        return plait_fail(PLAIT_ERR_ARGUMENT, "%s takes %s%s", chosen->name, chosen->usage,
                          chosen->layouts > 0 ? ", with the quotes" : "");
    *texts = argv + optind;
    return PLAIT_OK;
}
