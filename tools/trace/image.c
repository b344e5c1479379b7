/*
 * The code of a program, a library, the kernel or a capture, with its names
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <gelf.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tools/trace/image.h"

#define REPLACEMENT_CHARACTER 0xfffd
/* The demangler's stack grows with a name. */
#define MAX_MANGLED 4096

/* From the C++ ABI, which has no header for C */
char *__cxa_demangle(const char *name, char *buffer, size_t *size, int *status);

static size_t read_code(const Code *code, uint64_t address, size_t size,
                        uint8_t *out)
{
    const Image *image = (const Image *)code;
    const Region *all = (Region *)image->regions->data, *region;
    unsigned after = count_up_to(all, image->regions->len, sizeof(*all),
                                 address);

    region = after ? &all[after - 1] : NULL;
    if (!region || address - region->address >= region->size ||
        g_hash_table_contains(image->doubts, GSIZE_TO_POINTER(address))) {
        return 0;
    }
    size = MIN(size, region->size - (address - region->address));
    memcpy(out, region->bytes + (address - region->address), size);
    return size;
}

Image *image_new(const char *name, bool is_user)
{
    Image *image = g_new0(Image, 1);

    code_init(&image->code, read_code, is_user);
    image->name = name ? printable_text(name) : NULL;
    image->regions = g_array_new(false, false, sizeof(Region));
    image->placements = g_array_new(false, false, sizeof(Placement));
    image->doubts = g_hash_table_new(NULL, NULL);
    image->entry_labels = g_hash_table_new(NULL, NULL);
    return image;
}

/* Of several names for one function, the one that a programmer would use */
static unsigned obscurity(const Symbol *symbol)
{
    return !symbol->name ? G_MAXUINT :
           !symbol->has_size << 20 | symbol->is_local << 19 |
           MIN(strspn(symbol->name, "_"), 7) << 16 |
           MIN(strcspn(symbol->name, "@"), UINT16_MAX);
}

static int compare_symbols(const void *one, const void *other)
{
    const Symbol *a = one, *b = other;

    return a->start != b->start ? (a->start > b->start ? 1 : -1) :
           (obscurity(a) > obscurity(b)) - (obscurity(a) < obscurity(b));
}

/* The loader's _start jumps to the program's, which has a jump to main(). */
static bool is_stub(const Image *image, const Symbol *symbol)
{
    return symbol->is_stub ||
           (image->code.is_user && !g_strcmp0(symbol->name, "_start")) ||
           g_str_has_prefix(symbol->name ?: "", "_dl_runtime_resolve");
}

void image_finish(Image *image, GArray *taken)
{
    g_autoptr(GArray) symbols = taken;
    GArray *functions = image->code.functions;
    const Symbol *last = NULL;

    if (!symbols) {
        return;
    }
    g_array_sort(symbols, compare_symbols);
    for (unsigned i = 0; i < symbols->len; i++) {
        const Symbol *symbol = &g_array_index(symbols, Symbol, i);
        Function function = {
            symbol->start, symbol->end, symbol->name,
            is_stub(image, symbol) ? FUNCTION_STUB : FUNCTION_PLAIN,
            &image->code, strstr(symbol->name ?: "", "setjmp"),
        };

        if (symbol->end <= symbol->start ||
            (last && (symbol->start == last->start ||
                      (last->has_size && symbol->start < last->end)))) {
            continue;
        }
        if (last && last->end > symbol->start) {
            g_array_index(functions, Function, functions->len - 1).end =
                symbol->start;
        }
        g_array_append_val(functions, function);
        last = symbol;
    }
}

static int compare_regions(const void *one, const void *other)
{
    const Region *a = one, *b = other;

    return (a->address > b->address) - (a->address < b->address);
}

/* The file stays mapped for good. */
bool image_add_segments(Image *image, const char *path)
{
    GMappedFile *file = g_file_test(path, G_FILE_TEST_IS_REGULAR) ?
                        g_mapped_file_new(path, false, NULL) : NULL;
    size_t size = file ? g_mapped_file_get_length(file) : 0;
    char *bytes = size ? g_mapped_file_get_contents(file) : NULL;
    GElf_Phdr segment;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = bytes ? elf_memory(bytes, size) : NULL;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_LOAD && segment.p_offset < size) {
            Region region = {
                segment.p_vaddr, MIN(segment.p_filesz, size - segment.p_offset),
                (uint8_t *)bytes + segment.p_offset, segment.p_offset,
            };

            g_array_append_val(image->regions, region);
        }
    }
    elf_end(elf);
    g_array_sort(image->regions, compare_regions);
    return image->regions->len;
}

static SymbolFile *find_debug_file(const char *id, const char *root,
                                   GPtrArray *given, bool *is_system)
{
    g_autofree char *path = NULL;
    SymbolFile *file;

    if (strlen(id) <= 2) {
        return NULL;
    }
    for (unsigned i = 0; i < given->len; i++) {
        file = given->pdata[i];
        if (g_str_equal(file->build_id, id)) {
            return file;
        }
    }
    path = g_strdup_printf("%s/usr/lib/debug/.build-id/%.2s/%s.debug", root, id,
                           id + 2);
    file = symbol_file_open(path);
    *is_system = file;
    return file;
}

Image *image_of_program(const char *path, const char *name, const char *root,
                        GPtrArray *given)
{
    SymbolFile *file = symbol_file_open(path);
    Placement whole = { .end = UINT64_MAX };
    GArray *symbols;
    Image *image;

    if (!file) {
        return NULL;
    }
    image = image_new(name, true);
    image_add_segments(image, path);
    whole.file = find_debug_file(file->build_id, root, given,
                                 &image->is_system) ?: file;
    g_array_append_val(image->placements, whole);
    symbols = g_array_copy(whole.file->symbols->len ? whole.file->symbols
                                                    : file->symbols);
    symbol_file_add_unnamed(file, symbols);
    image_finish(image, symbols);
    return image;
}

bool image_has_file(const Image *image, const SymbolFile *file)
{
    for (unsigned i = 0; i < image->placements->len; i++) {
        const SymbolFile *own =
            g_array_index(image->placements, Placement, i).file;

        if (g_str_equal(own->path, file->path) ||
            (*file->build_id && g_str_equal(own->build_id, file->build_id))) {
            return true;
        }
    }
    return false;
}

const Placement *image_placement_at(const Image *image, uint64_t address)
{
    for (unsigned i = 0; i < image->placements->len; i++) {
        const Placement *p = &g_array_index(image->placements, Placement, i);

        if (address - p->bias - p->start < p->end - p->start) {
            return p;
        }
    }
    return NULL;
}

const char *image_line_at(const Image *image, uint64_t address, int *line)
{
    const Placement *p = image_placement_at(image, address);

    return p ? symbol_file_line_at(p->file, address - p->bias, line) : NULL;
}

const char *printable_text(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    g_autoptr(GString) result = g_string_new(NULL);

    for (const char *at = valid; *at; at = g_utf8_next_char(at)) {
        gunichar c = g_utf8_get_char(at);

        g_string_append_unichar(result, g_unichar_isprint(c) ? c :
                                REPLACEMENT_CHARACTER);
    }
    return g_intern_string(result->str);
}

static const char *label_symbol(const char *symbol)
{
    const char *suffix = strchrnul(symbol, '@');
    g_autofree char *name = g_strndup(symbol, suffix - symbol);
    g_autofree char *demangled =
        g_str_has_prefix(name, "_Z") && strlen(name) < MAX_MANGLED ?
        __cxa_demangle(name, NULL, NULL, NULL) : NULL;
    /* Any other is a version. */
    g_autofree char *text = g_strconcat(
        demangled ?: name, g_str_equal(suffix, "@plt") ? suffix : "", NULL);

    return printable_text(text);
}

static const char *label_address(const Image *image, uint64_t address)
{
    const Placement *p = image_placement_at(image, address);
    g_autofree char *file = p ? g_path_get_basename(p->file->path) : NULL;
    const char *name = image->name ?: file;
    g_autofree char *text = g_strdup_printf("%s%s0x%" PRIx64, name ?: "",
                                            name ? "+" : "",
                                            address - (p ? p->bias : 0));

    return printable_text(text);
}

static const char *label_missing(const Image *image)
{
    g_autofree char *text = g_strdup_printf(
        "[missing code%s%s]", image->name ? ": " : "", image->name ?: "");

    return g_intern_string(text);
}

const char *image_label(Function *function, uint64_t address)
{
    Image *image = (Image *)function->code;
    const char *label = function->label;

    if (label) {
        return label;
    }
    if (function->kind != FUNCTION_AREA) {
        function->label =
            function->kind == FUNCTION_MISSING ? label_missing(image) :
            function->symbol ? label_symbol(function->symbol) :
            label_address(image, function->start);
        return function->label;
    }
    label = g_hash_table_lookup(image->entry_labels, GSIZE_TO_POINTER(address));
    if (!label) {
        label = label_address(image, address);
        g_hash_table_insert(image->entry_labels, GSIZE_TO_POINTER(address),
                            (char *)label);
    }
    return label;
}
