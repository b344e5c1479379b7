/*
 * Reading a board from a device tree, compiled or not
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <gio/gio.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "lib/topology/build.h"
#include "tools/boards/topology-file.h"

/* Through includes and macros, a short source can ask for any amount. */
#define CPU_SECONDS 5
/* It can also name a FIFO or a terminal, which may never answer. */
#define WAIT_SECONDS 10

/* cpp's exit status, and dtc's message */
#define CPP_CHILD_KILLED 4
#define PARSER_STACK_FULL " memory exhausted\n"

#define DIRECTIVE \
    "^[ \t]*+#[ \t]*+(include|define|undef|if|ifn?def|error|pragma)[ \t<\"(!]"
#define UTF8_BOM "\xef\xbb\xbf"

typedef struct Tool {
    const char *name, *package;
    size_t memory, output;
} Tool;

static const Tool cpp = { "cpp", "cpp", 256 << 20, 16 << 20 };
static const Tool dtc = { "dtc", "device-tree-compiler", 128 << 20, 128 << 20 };

/* The source as dtc wants it, or NULL if it is not text. */
static GBytes *decode_text(GBytes *content)
{
    size_t size;
    const char *data = g_bytes_get_data(content, &size) ?: "";
    g_autofree char *converted = NULL;
    GString *text;

    if (size >= 2 &&
        (!memcmp(data, "\xff\xfe", 2) || !memcmp(data, "\xfe\xff", 2))) {
        converted = g_convert(data, size, "UTF-8", "UTF-16", NULL, &size, NULL);
        data = converted;
    }
    if (!data || memchr(data, '\0', size)) {
        return NULL;
    }

    text = g_string_sized_new(size);
    for (size_t i = 0; i < size; i++) {
        if (data[i] != '\r') {
            g_string_append_c(text, data[i]);
        } else if (i + 1 == size || data[i + 1] != '\n') {
            g_string_append_c(text, '\n');
        }
    }
    if (g_str_has_prefix(text->str, UTF8_BOM)) {
        g_string_erase(text, 0, strlen(UTF8_BOM));
    }
    return g_string_free_to_bytes(text);
}

/* Set when the child starts, so that no source can make it run for long. */
static void limit_tool(void *opaque)
{
    const Tool *tool = opaque;

    setrlimit(RLIMIT_CPU, &(struct rlimit) { CPU_SECONDS, CPU_SECONDS });
    setrlimit(RLIMIT_AS, &(struct rlimit) { tool->memory, tool->memory });
    setrlimit(RLIMIT_FSIZE, &(struct rlimit) { tool->output, tool->output });
    setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
    signal(SIGALRM, SIG_DFL);
    alarm(WAIT_SECONDS);
}

static GBytes *read_back(int fd, GError **error)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, error);

    return file ? g_mapped_file_get_bytes(file) : NULL;
}

static void explain_failure(const Tool *tool, GSubprocess *process,
                            GBytes *complaints, const char *path,
                            GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(complaints, &size);
    g_autofree char *valid = g_utf8_make_valid(data ?: "", MIN(size, 1 << 20));
    /* cpp lists each file on the way to an error, which in a loop is 200. */
    g_autoptr(GRegex) chain =
        g_regex_new("^ +from .*\n", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *rest = g_regex_replace(chain, valid, -1, 0, "", 0, NULL);
    g_autofree char *start = g_utf8_make_valid(rest, MIN(strlen(rest), 2048));
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(GString) message = g_string_new(g_strstrip(start));

    if (g_subprocess_get_if_signaled(process) ||
        g_subprocess_get_exit_status(process) == CPP_CHILD_KILLED) {
        g_set_error(error, G_IO_ERROR, G_IO_ERROR_TIMED_OUT,
                    "%s did not finish; it is allowed %d seconds of work and "
                    "%d in all, %zu MiB of memory and %zu of output",
                    tool->name, CPU_SECONDS, WAIT_SECONDS, tool->memory >> 20,
                    tool->output >> 20);
    } else if (tool == &dtc && strstr(message->str, PARSER_STACK_FULL)) {
        topology_fail(error, NULL, "nodes are nested more than %d deep, or one "
                      "has thousands of children", TOPOLOGY_MAX_DEPTH);
    } else {
        g_string_replace(message, "<stdin>", name, 0);
        topology_fail(error, NULL, "%s cannot compile it:\n%s", tool->name,
                      message->str);
    }
}

/* What @tool makes of @text, which stands for the file at @path. */
static GBytes *run_tool(const Tool *tool, GStrvBuilder *args, GBytes *text,
                        const char *path, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher = g_subprocess_launcher_new(0);
    g_auto(GStrv) argv = g_strv_builder_end(args);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GSubprocess) process = NULL;
    g_autoptr(GBytes) complaints = NULL;
    size_t size = g_bytes_get_size(text);
    /* Unlike pipes, files have a size limit, and need no reader. */
    int in = memfd_create("in", MFD_CLOEXEC);
    int out = memfd_create("out", MFD_CLOEXEC);
    int err = memfd_create("err", MFD_CLOEXEC);

    g_subprocess_launcher_take_stdin_fd(launcher, in);
    g_subprocess_launcher_take_stdout_fd(launcher, out);
    g_subprocess_launcher_take_stderr_fd(launcher, err);
    if (in < 0 || out < 0 || err < 0 ||
        pwrite(in, g_bytes_get_data(text, NULL), size, 0) != size) {
        topology_fail(error, NULL, "cannot pass it to %s: %s", tool->name,
                      g_strerror(errno));
        return NULL;
    }

    g_subprocess_launcher_setenv(launcher, "LC_ALL", "C", true);
    /* That is where both kinds of include look first. */
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_set_child_setup(launcher, limit_tool, (void *)tool,
                                          NULL);
    process = g_subprocess_launcher_spawnv(launcher, (const char **)argv,
                                           error);
    if (!process) {
        g_prefix_error(error, "this source needs %s, from the package %s: ",
                       tool->name, tool->package);
        return NULL;
    }
    if (!g_subprocess_wait(process, NULL, error)) {
        return NULL;
    }
    if (g_subprocess_get_successful(process)) {
        return read_back(out, error);
    }
    complaints = read_back(err, error);
    if (complaints) {
        explain_failure(tool, process, complaints, path, error);
    }
    return NULL;
}

/*
 * Give @option for the folder that the file really is in, and for the headers
 * of the nearest tree around it: Linux's, or one with just its device trees.
 */
static void add_include_folders(GStrvBuilder *args, const char *option,
                                const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *folder = g_path_get_dirname(real ?: "/");

    if (real) {
        g_strv_builder_add_many(args, option, folder, NULL);
    }
    while (!g_str_equal(folder, "/")) {
        g_autofree char *prefixes =
            g_build_filename(folder, "scripts/dtc/include-prefixes", NULL);
        g_autofree char *include = g_build_filename(folder, "include", NULL);
        g_autofree char *bindings =
            g_build_filename(include, "dt-bindings", NULL);
        char *parent;

        if (g_file_test(bindings, G_FILE_TEST_IS_DIR)) {
            g_strv_builder_add_many(args, option, prefixes, option, include,
                                    NULL);
            return;
        }
        parent = g_path_get_dirname(folder);
        g_free(folder);
        folder = parent;
    }
}

/* The options that matter are those of Linux's scripts/Makefile.dtbs. */
static GBytes *preprocess(GBytes *text, const char *path, GError **error)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();
    /* The work is done by a child of cpp's, which the alarm does not reach. */
    g_autofree char *wrapper =
        g_strdup_printf("timeout,--foreground,%d", WAIT_SECONDS + 1);

    g_strv_builder_add_many(args, cpp.name, "-nostdinc", "-undef", "-D__DTS__",
                            "-x", "assembler-with-cpp", "-w", "-Wfatal-errors",
                            "-fno-diagnostics-show-caret",
                            "-ftrack-macro-expansion=0", "-wrapper", wrapper,
                            NULL);
    add_include_folders(args, "-I", path);
    g_strv_builder_add(args, "-");
    return run_tool(&cpp, args, text, path, error);
}

static bool matches(const char *pattern, GBytes *text)
{
    g_autoptr(GRegex) regex =
        g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    size_t size;
    const char *data = g_bytes_get_data(text, &size);

    return size && g_regex_match_full(regex, data, size, 0, 0, NULL, NULL);
}

static GBytes *compile(GBytes *text, const char *path, GError **error)
{
    g_autoptr(GStrvBuilder) args = g_strv_builder_new();

    if (!matches("/dts-v1/|/include/", text)) {
        topology_fail(error, NULL, "this is not a device tree: it is no blob, "
                      "and a source would have \"/dts-v1/;\"");
        return NULL;
    }
    /* -@ keeps the labels, which may tell a TMC's kind. */
    g_strv_builder_add_many(args, dtc.name, "-q", "-@", "-I", "dts", "-O",
                            "dtb", NULL);
    add_include_folders(args, "-i", path);
    g_strv_builder_add(args, "-");
    return run_tool(&dtc, args, text, path, error);
}

/*
 * dtc goes first. It fails at any true directive, and what it does take must
 * not go through cpp, to which a property such as "#line-cells" is one too.
 */
static GBytes *compile_source(GBytes *text, const char *path, GError **error)
{
    g_autoptr(GError) failure = NULL;
    g_autoptr(GBytes) expanded = NULL;
    GBytes *blob = compile(text, path, &failure);

    if (blob) {
        return blob;
    }
    if (g_error_matches(failure, G_IO_ERROR, G_IO_ERROR_TIMED_OUT) ||
        !matches(DIRECTIVE, text)) {
        g_propagate_error(error, g_steal_pointer(&failure));
        return NULL;
    }
    expanded = preprocess(text, path, error);
    return expanded ? compile(expanded, path, error) : NULL;
}

GBytes *device_tree_load(const char *path, GError **error)
{
    g_autoptr(GBytes) content = topology_read_file(path, error);
    g_autoptr(GBytes) text = NULL;

    if (!content || topology_is_blob(g_bytes_get_data(content, NULL),
                                     g_bytes_get_size(content))) {
        return g_steal_pointer(&content);
    }
    text = decode_text(content);
    if (!text) {
        topology_fail(error, NULL, "this is not a device tree: it is neither a "
                      "blob nor text");
        return NULL;
    }
    return compile_source(text, path, error);
}

Topology *topology_load(const char *path, GBytes **blob, GError **error)
{
    g_autoptr(GBytes) bytes = device_tree_load(path, error);
    Topology *topology = NULL;

    if (bytes) {
        topology = topology_import(g_bytes_get_data(bytes, NULL),
                                   g_bytes_get_size(bytes), error);
    }
    if (!topology) {
        g_prefix_error(error, "%s: ", path);
    } else if (blob) {
        *blob = g_steal_pointer(&bytes);
    }
    return topology;
}
