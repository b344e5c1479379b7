/*
 * Reading a board from a device tree, compiled or not
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <errno.h>
#include <gio/gio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include "hw/coresight/topology/build.h"
#include "tools/topology-file.h"

/* Through /include/ and /incbin/, a short source can ask for any amount. */
#define DTC_SECONDS 5
#define DTC_MEMORY (128 << 20)

#define UTF8_BOM "\xef\xbb\xbf"

/* The source as dtc wants it, or NULL if it is not text. */
static GString *decode_text(GBytes *content)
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
    return text;
}

/* The end of the comment or string at @text, or @text if none starts there. */
static const char *skip_prose(const char *text)
{
    const char *end;

    if (text[0] == '/' && text[1] == '/') {
        return text + strcspn(text, "\n");
    }
    if (text[0] == '/' && text[1] == '*') {
        end = strstr(text + 2, "*/");
        return end ? end + 2 : text + strlen(text);
    }
    if (*text != '"') {
        return text;
    }
    for (end = text + 1; *end && *end != '"'; end++) {
        end += end[0] == '\\' && end[1];
    }
    return *end ? end + 1 : end;
}

static char *strip_prose(const char *text)
{
    GString *code = g_string_new(NULL);

    while (*text) {
        const char *end = strchr("/\"", *text) ? skip_prose(text) : text;

        g_string_append_c(code, end == text ? *text : ' ');
        text = MAX(end, text + 1);
    }
    return g_string_free(code, false);
}

/* Find what dtc would report obscurely, or only after a long time. */
static bool check_source(const char *text, GError **error)
{
    g_autofree char *code = strip_prose(text);
    bool has_version = strstr(code, "/dts-v1/") || strstr(code, "/include/");
    int depth = -1, nodes = 0;

    if ((has_version || strstr(text, ".dts")) &&
        g_regex_match_simple("^[ \t]*+#[ \t]*+(include|define|if|ifn?def)"
                             "[ \t<]", code, G_REGEX_MULTILINE | G_REGEX_RAW,
                             0)) {
        return topology_fail(error, NULL, "this source needs the C "
                             "preprocessor; give the .dtb that the kernel's "
                             "build makes of it, or the output of \"cpp "
                             "-nostdinc -undef -x assembler-with-cpp "
                             "-I LINUX/include\"");
    }
    if (!has_version) {
        return topology_fail(error, NULL, "this is not a device tree: it is no "
                             "blob, and a source would have \"/dts-v1/;\"");
    }
    for (const char *c = code; *c; c++) {
        depth += (*c == '{') - (*c == '}');
        nodes += *c == '{' && (c == code || c[-1] != '&');
        if (depth > TOPOLOGY_MAX_DEPTH) {
            return topology_fail(error, NULL, "nodes are nested more than %d "
                                 "deep", TOPOLOGY_MAX_DEPTH);
        }
        if (nodes > TOPOLOGY_MAX_TREE_NODES) {
            return topology_fail(error, NULL, "there are more than %d nodes",
                                 TOPOLOGY_MAX_TREE_NODES);
        }
    }
    return true;
}

static void limit_dtc(void *unused)
{
    setrlimit(RLIMIT_CPU, &(struct rlimit) { DTC_SECONDS, DTC_SECONDS });
    setrlimit(RLIMIT_AS, &(struct rlimit) { DTC_MEMORY, DTC_MEMORY });
    setrlimit(RLIMIT_CORE, &(struct rlimit) { 0, 0 });
}

static void explain_failure(GSubprocess *dtc, GBytes *output, const char *path,
                            GError **error)
{
    size_t size;
    const char *data = g_bytes_get_data(output, &size);
    g_autofree char *valid = g_utf8_make_valid(data ?: "", MIN(size, 2048));
    g_autofree char *name = g_filename_display_basename(path);
    g_autoptr(GString) message = g_string_new(g_strstrip(valid));

    if (g_subprocess_get_if_signaled(dtc)) {
        topology_fail(error, NULL, "dtc did not finish; it is allowed %d "
                      "seconds and %d MiB", DTC_SECONDS, DTC_MEMORY >> 20);
    } else {
        g_string_replace(message, "<stdin>", name, 0);
        topology_fail(error, NULL, "dtc cannot compile it:\n%s", message->str);
    }
}

static GBytes *run_dtc(const GString *text, const char *path, GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_PIPE |
                                  G_SUBPROCESS_FLAGS_STDERR_PIPE);
    g_autofree char *folder = g_path_get_dirname(path);
    g_autoptr(GBytes) blob = NULL;
    g_autoptr(GBytes) complaints = NULL;
    g_autoptr(GSubprocess) dtc = NULL;
    /* dtc stops reading at an error, which would break a pipe. */
    int input = memfd_create("dts", MFD_CLOEXEC);

    g_subprocess_launcher_take_stdin_fd(launcher, input);
    if (input < 0 || pwrite(input, text->str, text->len, 0) != text->len) {
        topology_fail(error, NULL, "cannot pass it to dtc: %s",
                      g_strerror(errno));
        return NULL;
    }

    /* That is where /include/ looks. */
    g_subprocess_launcher_set_cwd(launcher, folder);
    g_subprocess_launcher_set_child_setup(launcher, limit_dtc, NULL, NULL);
    dtc = g_subprocess_launcher_spawn(launcher, error, "dtc", "-q", "-I", "dts",
                                      "-O", "dtb", "-", NULL);
    if (!dtc) {
        g_prefix_error(error, "a source needs dtc, from the package "
                       "device-tree-compiler: ");
        return NULL;
    }
    if (!g_subprocess_communicate(dtc, NULL, NULL, &blob, &complaints, error)) {
        return NULL;
    }
    if (!g_subprocess_get_successful(dtc)) {
        explain_failure(dtc, complaints, path, error);
        return NULL;
    }
    return g_steal_pointer(&blob);
}

GBytes *device_tree_load(const char *path, GError **error)
{
    g_autoptr(GBytes) content = topology_read_file(path, error);
    g_autoptr(GString) text = NULL;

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
    return check_source(text->str, error) ? run_dtc(text, path, error) : NULL;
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
