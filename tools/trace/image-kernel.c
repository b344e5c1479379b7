/*
 * The kernel's code as a boot had it, and where vmlinux and modules lay in that
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>

#include "tools/trace/image.h"

#define AMBIGUOUS GSIZE_TO_POINTER(1)

typedef void KallsymsFunction(uint64_t address, bool is_code, const char *name,
                              const char *module, void *opaque);

/* A line is "ADDRESS TYPE NAME", and for a module a tab and "[MODULE]". */
static void for_each_symbol(const char *folder, KallsymsFunction *function,
                            void *opaque)
{
    g_autofree char *path = g_build_filename(folder ?: "", "kallsyms", NULL);
    g_autofree char *text = NULL;
    char *rest, *line;

    if (!folder || !g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &text, NULL, NULL)) {
        return;
    }
    rest = text;
    while ((line = strsep(&rest, "\n"))) {
        uint64_t address = g_ascii_strtoull(strsep(&line, " "), NULL, 16);
        const char *type = strsep(&line, " "), *name = strsep(&line, "\t");

        if (name) {
            function(address, strpbrk(type, "tTwW"), name, line ?: "", opaque);
        }
    }
}

static void add_symbol(uint64_t address, bool is_code, const char *name,
                       const char *module, void *symbols)
{
    Symbol symbol = { address, UINT64_MAX };

    if (is_code && *name != '$') {
        symbol.name = g_strdup(name);
        /* These mark sections, and share their addresses with functions. */
        symbol.is_local = g_str_has_suffix(name, "text_start") ||
                          g_str_has_suffix(name, "text_end") ||
                          g_str_equal(name, "_stext");
        g_array_append_val(symbols, symbol);
    }
}

Image *image_of_kernel(const char *folder)
{
    g_autofree char *kcore = g_build_filename(folder ?: "", "kcore", NULL);
    GArray *symbols = g_array_new(false, false, sizeof(Symbol));
    Image *image = image_new("kernel", false);

    if (folder) {
        image_add_segments(image, kcore);
    }
    for_each_symbol(folder, add_symbol, symbols);
    image_finish(image, symbols);
    return image;
}

typedef struct Lookup {
    const char *module;
    GHashTable *addresses;      /* by name */
} Lookup;

static void add_address(uint64_t address, bool is_code, const char *name,
                        const char *module, void *opaque)
{
    Lookup *lookup = opaque;

    if (is_code && g_str_equal(module, lookup->module)) {
        g_hash_table_insert(lookup->addresses, g_strdup(name),
                            g_hash_table_contains(lookup->addresses, name) ?
                            AMBIGUOUS : GSIZE_TO_POINTER(address));
    }
}

/* As kallsyms shows it */
static char *module_tag(const SymbolFile *file)
{
    g_autofree char *name = g_path_get_basename(file->path);
    char *suffix = strstr(name, ".ko");

    if (!suffix) {
        return g_strdup("");
    }
    *suffix = '\0';
    return g_strdup_printf("[%s]", g_strdelimit(name, "-", '_'));
}

/* Whether each name is that of one function alone */
static GHashTable *count_names(const SymbolFile *file)
{
    GHashTable *is_unique = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < file->symbols->len; i++) {
        char *name = (char *)g_array_index(file->symbols, Symbol, i).name;

        g_hash_table_insert(is_unique, name, GINT_TO_POINTER(
            !g_hash_table_contains(is_unique, name)));
    }
    return is_unique;
}

/*
 * Each section moves as a whole, so its functions tell how far. If they do not
 * agree, the file has been built again since.
 */
bool image_add_kernel_file(Image *kernel, const char *folder, SymbolFile *file)
{
    g_autofree char *tag = module_tag(file);
    g_autoptr(GHashTable) addresses =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GHashTable) is_unique = count_names(file);
    g_autoptr(GHashTable) sections =
        g_hash_table_new_full(NULL, NULL, NULL, g_free);
    GHashTableIter iter;
    Placement *p;

    /* A tree's may have been given as well. */
    if (image_has_file(kernel, file)) {
        return true;
    }
    for_each_symbol(folder, add_address, &(Lookup) { tag, addresses });
    for (unsigned i = 0; i < file->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(file->symbols, Symbol, i);
        void *address = g_hash_table_lookup(addresses, symbol->name);
        Placement own = {
            file, symbol->start, symbol->end,
            GPOINTER_TO_SIZE(address) - symbol->start,
        };

        if (!address || address == AMBIGUOUS || !symbol->has_size ||
            !g_hash_table_lookup(is_unique, symbol->name)) {
            continue;
        }
        p = g_hash_table_lookup(sections, GUINT_TO_POINTER(symbol->section));
        if (!p) {
            g_hash_table_insert(sections, GUINT_TO_POINTER(symbol->section),
                                g_memdup2(&own, sizeof(own)));
        } else if (p->bias != own.bias) {
            return false;
        }
    }
    for (unsigned i = 0; i < file->symbols->len; i++) {
        const Symbol *symbol = &g_array_index(file->symbols, Symbol, i);

        p = g_hash_table_lookup(sections, GUINT_TO_POINTER(symbol->section));
        if (p) {
            p->start = MIN(p->start, symbol->start);
            p->end = MAX(p->end, symbol->end);
        }
    }
    g_hash_table_iter_init(&iter, sections);
    while (g_hash_table_iter_next(&iter, NULL, (void **)&p)) {
        g_array_append_val(kernel->placements, *p);
    }
    return g_hash_table_size(sections);
}
