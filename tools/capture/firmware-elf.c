/*
 * Checking a bare-metal program's ELF file, and finding its code
 *
 * QEMU would take any other file for a Linux image, and load a segment where
 * there is no memory, and the guest would hang without a word.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <fcntl.h>
#include <gelf.h>
#include <string.h>
#include <unistd.h>

#include "tools/capture/firmware-elf.h"

#define VIRT_FLASH_END 0x08000000
#define VIRT_RAM_BASE 0x40000000

typedef struct ElfFile {
    const char *path;
    GBytes *content;
    bool is_64_bit;
} ElfFile;

static void check_within(const ElfFile *elf, guint64 offset, guint64 size)
{
    size_t file_size = g_bytes_get_size(elf->content);

    /* A segment of no bytes, such as .bss, may lie past the end. */
    if (size && (offset > file_size || size > file_size - offset)) {
        die("the firmware '%s' is truncated", elf->path);
    }
}

static guint64 read_number(const ElfFile *elf, guint64 offset, size_t size)
{
    const char *data = g_bytes_get_data(elf->content, NULL);
    guint64 number = 0;

    check_within(elf, offset, size);
    memcpy(&number, data + offset, size);
    return GUINT64_FROM_LE(number);
}

#define MEMBER(elf, base, type, name) \
    read_number(elf, (base) + offsetof(type, name), sizeof(((type *)0)->name))
#define FIELD(elf, base, type, name) \
    ((elf)->is_64_bit ? MEMBER(elf, base, Elf64_##type, name) \
                      : MEMBER(elf, base, Elf32_##type, name))

static void check_header(ElfFile *elf, unsigned word_size)
{
    size_t size;
    const char *ident = g_bytes_get_data(elf->content, &size);

    if (size < EI_NIDENT || memcmp(ident, ELFMAG, SELFMAG)) {
        die("the firmware '%s' is not an ELF file", elf->path);
    }
    elf->is_64_bit = ident[EI_CLASS] == ELFCLASS64;
    if (ident[EI_DATA] != ELFDATA2LSB ||
        FIELD(elf, 0, Ehdr, e_machine) !=
        (word_size == 64 ? EM_AARCH64 : EM_ARM)) {
        die("the firmware '%s' is not for little-endian %u-bit Arm, as the "
            "board is; see 'tracebed boards'", elf->path, word_size);
    }
    if (FIELD(elf, 0, Ehdr, e_type) == ET_REL) {
        die("the firmware '%s' is an object file; link it first", elf->path);
    }
}

static bool is_memory(guint64 address, guint64 size, guint64 ram_end)
{
    guint64 end = address < VIRT_RAM_BASE ? VIRT_FLASH_END : ram_end;

    return address < end && size <= end - address;
}

static void read_segment(const ElfFile *elf, guint64 header, guint64 ram_end,
                         GArray *segments)
{
    guint64 type = FIELD(elf, header, Phdr, p_type);
    guint64 offset = FIELD(elf, header, Phdr, p_offset);
    guint64 size = FIELD(elf, header, Phdr, p_filesz);
    guint64 memory_size = FIELD(elf, header, Phdr, p_memsz);
    CodeSegment segment = {
        .address = FIELD(elf, header, Phdr, p_vaddr),
        .load_address = FIELD(elf, header, Phdr, p_paddr),
    };

    if (type == PT_INTERP) {
        die("'%s' is a program for Linux, and not firmware", elf->path);
    }
    if (type != PT_LOAD || !memory_size) {
        return;
    }
    if (!is_memory(segment.load_address, memory_size, ram_end)) {
        die("the firmware '%s' loads at 0x%" G_GINT64_MODIFIER "x, where the "
            "machine has no memory; RAM starts at 0x%x", elf->path,
            segment.load_address, VIRT_RAM_BASE);
    }
    check_within(elf, offset, size);
    if (size && (FIELD(elf, header, Phdr, p_flags) & PF_X)) {
        segment.code = g_bytes_new_from_bytes(elf->content, offset, size);
        g_array_append_val(segments, segment);
    }
}

static void clear_segment(void *data)
{
    g_bytes_unref(((CodeSegment *)data)->code);
}

GArray *firmware_read_elf(const char *path, unsigned word_size, guint64 ram_end)
{
    GArray *segments = g_array_new(false, false, sizeof(CodeSegment));
    g_autoptr(GError) error = NULL;
    g_autoptr(GMappedFile) file = NULL;
    ElfFile elf = { .path = path };

    /* QEMU reads it again, so a pipe would not do. */
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        die("the firmware '%s' is not a regular file", path);
    }
    file = g_mapped_file_new(path, false, &error);
    if (!file) {
        die("cannot read the firmware: %s", error->message);
    }
    elf.content = g_mapped_file_get_bytes(file);
    check_header(&elf, word_size);

    g_array_set_clear_func(segments, clear_segment);
    for (unsigned i = 0; i < FIELD(&elf, 0, Ehdr, e_phnum); i++) {
        read_segment(&elf, FIELD(&elf, 0, Ehdr, e_phoff) +
                     i * FIELD(&elf, 0, Ehdr, e_phentsize), ram_end, segments);
    }
    if (!segments->len) {
        die("the firmware '%s' has no executable segment", path);
    }
    g_bytes_unref(elf.content);
    return segments;
}

/* Assembly often has only labels, which last to the next or their section. */
static bool symbol_covers(Elf *elf, const GElf_Sym *symbol, guint64 start,
                          guint64 address)
{
    GElf_Shdr section;

    return gelf_getshdr(elf_getscn(elf, symbol->st_shndx), &section) &&
           start <= address &&
           (!symbol->st_size || address - start < symbol->st_size) &&
           GELF_ST_TYPE(symbol->st_info) != STT_OBJECT &&
           (section.sh_flags & SHF_EXECINSTR) &&
           address - section.sh_addr < section.sh_size;
}

static char *search_symbols(Elf *elf, Elf_Data *symbols, size_t strings,
                            guint64 address)
{
    const char *found = NULL;
    guint64 best = 0;
    GElf_Sym symbol;

    for (int i = 0; gelf_getsym(symbols, i, &symbol); i++) {
        /* Bit 0 marks Thumb code. */
        guint64 start = symbol.st_value & ~1ull;
        const char *name = elf_strptr(elf, strings, symbol.st_name);

        /* "$x" and its like only mark the kind of code. */
        if (name && *name && *name != '$' && start >= best &&
            symbol_covers(elf, &symbol, start, address)) {
            found = name;
            best = start;
        }
    }
    return found ? g_strdup_printf("%s+0x%" G_GINT64_MODIFIER "x", found,
                                   address - best) : NULL;
}

/* A section need not be sound for the program to run, so this does not die. */
char *firmware_name_code(const char *path, guint64 address)
{
    int fd = open(path, O_RDONLY);
    char *name = NULL;
    GElf_Shdr header;
    Elf *elf;

    elf_version(EV_CURRENT);
    elf = elf_begin(fd, ELF_C_READ, NULL);
    for (Elf_Scn *at = NULL; !name && (at = elf_nextscn(elf, at));) {
        if (gelf_getshdr(at, &header) && header.sh_type == SHT_SYMTAB) {
            name = search_symbols(elf, elf_getdata(at, NULL), header.sh_link,
                                  address);
        }
    }
    elf_end(elf);
    close(fd);
    return name;
}
