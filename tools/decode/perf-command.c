/*
 * What a command line of perf's asks for
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tools/decode/perf-command.h"

#define REPORTS (PERF_READS | PERF_DECODES)
#define TAKES_BOTH (PERF_TAKES_SYMFS | PERF_TAKES_KALLSYMS)

/* The first row that fits counts. Options may stand before its second word. */
static const struct {
    const char *name, *second;
    unsigned traits;
} commands[] = {
    { "annotate", NULL, REPORTS | PERF_TAKES_SYMFS },
    { "buildid-list", NULL, PERF_READS },
    { "c2c", "report", REPORTS },
    { "diff", NULL, REPORTS | TAKES_BOTH },
    { "evlist", NULL, PERF_READS },
    { "inject", NULL, REPORTS | PERF_TAKES_KALLSYMS },
    { "mem", "report", REPORTS | TAKES_BOTH },
    { "report", NULL, REPORTS | TAKES_BOTH },
    /* Its scripts run perf again, and that is us. */
    { "script", "report", 0 },
    { "script", "record", PERF_MEASURES },
    { "script", NULL, REPORTS | TAKES_BOTH },
    { "stat", "report", 0 },
    { "timechart", "record", PERF_MEASURES },
    { "timechart", NULL, REPORTS | PERF_TAKES_SYMFS },

    { "bench", NULL, PERF_MEASURES },
    { "daemon", NULL, PERF_MEASURES },
    { "ftrace", NULL, PERF_MEASURES },
    { "iostat", NULL, PERF_MEASURES },
    { "kallsyms", NULL, PERF_MEASURES },
    { "kvm", "top", PERF_MEASURES },
    { "list", NULL, PERF_MEASURES },
    { "probe", NULL, PERF_MEASURES },
    { "record", NULL, PERF_MEASURES },
    { "stat", NULL, PERF_MEASURES },
    { "test", NULL, PERF_MEASURES },
    { "top", NULL, PERF_MEASURES },
    { "trace", NULL, PERF_MEASURES },
    { NULL, "record", PERF_MEASURES },
};

/* For "script" and "stat", a later word may be an option's or a program's. */
static char **find_second(char **words, const char *second)
{
    bool is_next = g_str_equal(*words, "script") || g_str_equal(*words, "stat");

    for (char **word = words + 1; *word && !g_str_equal(*word, "--"); word++) {
        if (g_str_equal(*word, second)) {
            return word;
        }
        if (is_next) {
            break;
        }
    }
    return NULL;
}

static void classify(PerfCommand *command)
{
    char **words = command->words;

    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++) {
        const char *name = commands[i].name, *second = commands[i].second;
        char **verb = second ? find_second(words, second) : NULL;

        if ((!name || g_str_equal(name, *words)) && (verb || !second)) {
            command->verb = verb ?: words;
            command->traits = commands[i].traits;
            return;
        }
    }
}

static void add_input(PerfCommand *command, const char *name, char **word)
{
    g_array_append_vals(command->inputs, &(InputWord) { name, word }, 1);
}

static bool has_word(const PerfCommand *command, const char *word)
{
    return g_strv_contains((const char **)command->words, word);
}

/* As perf does, take a pipe at stdin in place of perf.data. */
static const char *default_input(const PerfCommand *command)
{
    struct stat info;

    if (!(command->traits & PERF_READS) || fstat(STDIN_FILENO, &info)) {
        return "perf.data";
    }
    return S_ISFIFO(info.st_mode) ||
           (S_ISREG(info.st_mode) && g_str_equal(*command->words, "inject")) ?
           "-" : "perf.data";
}

static void find_input(PerfCommand *command)
{
    InputWord input = { default_input(command) };

    for (char **word = command->words + 1; *word; word++) {
        /* -i may end a group of options that take no value. */
        const char *flag = **word == '-' ?
                           *word + 1 + strspn(*word + 1, "Dfnqv") : "";

        if (g_str_has_prefix(*word, "--input=")) {
            input = (InputWord) { strchr(*word, '=') + 1, word };
        } else if (flag[0] == 'i' && flag[1]) {
            input = (InputWord) { flag + 1, word };
        } else if ((flag[0] == 'i' || g_str_equal(*word, "--input")) &&
                   word[1]) {
            word++;
            input = (InputWord) { *word, word };
        }
    }
    g_array_append_val(command->inputs, input);
}

/* Those of perf diff whose value is the next word */
#define DIFF_TAKES_VALUE \
    "^(-[bDfFmpPqv]*[cCdosSt]|--(comms|compute|cpu|dsos|field-separator|" \
    "kallsyms|order|percentage|pid|sort|symbols|symfs|tid|time))$"

/* Whichever words name files. With one it is the newer, and else the older. */
static void find_diff_inputs(PerfCommand *command)
{
    for (char **word = command->words + 1; *word; word++) {
        if (**word != '-' && g_file_test(*word, G_FILE_TEST_EXISTS) &&
            !g_regex_match_simple(DIFF_TAKES_VALUE, word[-1], G_REGEX_RAW, 0)) {
            add_input(command, *word, word);
        }
    }
    if (!command->inputs->len) {
        add_input(command, "perf.data", NULL);
    }
    if (command->inputs->len == 1) {
        g_array_prepend_vals(command->inputs, &(InputWord) { "perf.data.old" },
                             1);
    }
}

static bool only_informs(const PerfCommand *command)
{
    return (!(command->traits & PERF_MEASURES) &&
            (has_word(command, "-h") || has_word(command, "--help"))) ||
           (g_str_equal(*command->words, "script") &&
            (has_word(command, "-l") ||
             perf_command_option(command, "--list")));
}

PerfCommand perf_command_parse(char **words)
{
    PerfCommand command = {
        words, words, .inputs = g_array_new(false, false, sizeof(InputWord)),
    };

    classify(&command);
    if (only_informs(&command)) {
        command.traits = 0;
    }
    if (g_str_equal(*words, "archive") && words[1]) {
        if (words[1][0] == '-' || words[2]) {
            die("'perf archive' takes a recording, and no option");
        }
        add_input(&command, words[1], &words[1]);
    } else if (g_str_equal(*words, "diff") && command.traits) {
        find_diff_inputs(&command);
    } else {
        find_input(&command);
    }
    return command;
}

const char *perf_command_option(const PerfCommand *command, const char *option)
{
    const char *value = NULL;

    for (char **word = command->words; *word; word++) {
        if (g_str_has_prefix(*word, option)) {
            value = *word + strlen(option);
        }
    }
    return value;
}

bool perf_command_wants_stacks(const PerfCommand *command)
{
    const char *letters = perf_command_option(command, "--itrace=");

    return letters && strchr(letters, 'g');
}

bool perf_command_dumps(const PerfCommand *command)
{
    return has_word(command, "-D") || has_word(command, "--dump-raw-trace") ||
           has_word(command, "--header-only") || has_word(command, "--stats");
}

void perf_command_write(const PerfCommand *command, GStrvBuilder *args,
                        GStrv options, GStrv paths)
{
    const GArray *inputs = command->inputs;
    bool takes_words = g_str_equal(*command->words, "diff");

    for (char **word = command->words; *word; word++) {
        size_t kept = strlen(*word);
        const char *path = "";

        for (unsigned i = 0; i < inputs->len; i++) {
            const InputWord *input = &g_array_index(inputs, InputWord, i);

            if (input->word == word) {
                kept = input->name - *word;
                path = paths[i];
            }
        }
        add_arg(args, "%.*s%s", (int)kept, *word, path);
        if (word != command->verb) {
            continue;
        }
        g_strv_builder_addv(args, (const char **)options);
        for (unsigned i = 0; i < inputs->len; i++) {
            if (command->traits & PERF_READS &&
                !g_array_index(inputs, InputWord, i).word) {
                add_arg(args, "%s%s", takes_words ? "" : "--input=", paths[i]);
            }
        }
    }
}
