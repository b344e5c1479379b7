/*
 * The code of a program, a library, the kernel or a capture, with its names
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef TOOLS_TRACE_IMAGE_H
#define TOOLS_TRACE_IMAGE_H

#include "lib/decode/player.h"
#include "tools/trace/symbol-file.h"

typedef struct Region {
    uint64_t address, size;
    const uint8_t *bytes;
    uint64_t offset;            /* in its file */
} Region;

/* A part of a file, by its own addresses, that lies @bias higher in an image */
typedef struct Placement {
    SymbolFile *file;
    uint64_t start, end;
    Bias bias;
} Placement;

typedef struct Image {
    Code code;
    const char *name;
    bool is_system;             /* its lines are not the user's */
    GArray *regions;            /* by address */
    GArray *placements;
    GHashTable *doubts;         /* addresses that held more than one thing */
    GHashTable *entry_labels;
} Image;

/* It has no code so far. @name may be NULL. */
Image *image_new(const char *name, bool is_user);
/* Its regions must all have been added. Takes @symbols, which may be NULL. */
void image_finish(Image *image, GArray *symbols);

/*
 * Those in @given, which are SymbolFiles, serve where they fit. The first is
 * NULL if @path is no program; it looks for debug files below @root.
 */
Image *image_of_program(const char *path, const char *name, const char *root,
                        GPtrArray *given);
/* From a folder that has kcore and kallsyms, or may lack either. */
Image *image_of_kernel(const char *folder);
/* Give it the lines of vmlinux or a module. Returns false if that is none. */
bool image_add_kernel_file(Image *kernel, const char *folder, SymbolFile *file);
/* Put @file wherever a capture has its code. Returns whether it has any. */
bool image_follow_moves(Image *image, SymbolFile *file, GArray *symbols);

/* Add the loadable parts of an ELF file. Returns false if there are none. */
bool image_add_segments(Image *image, const char *path);

static inline Image *image_of(const Block *block)
{
    return (Image *)block->function->code;
}

/* Whether it has a part of @file, or of one with the same build ID. */
bool image_has_file(const Image *image, const SymbolFile *file);
/* NULL if there is none. */
const Placement *image_placement_at(const Image *image, uint64_t address);
/* The file's name, or NULL if the line is not known. */
const char *image_line_at(const Image *image, uint64_t address, int *line);

/*
 * The name to show for @function, which was entered at @address. It is
 * printable UTF-8, and interned.
 */
const char *image_label(Function *function, uint64_t address);
/* @text may hold anything. The result is interned. */
const char *printable_text(const char *text);

#endif
