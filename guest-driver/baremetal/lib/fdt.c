/*
 * A reader for flattened device trees
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "lib/fdt.h"

#define FDT_MAGIC 0xd00dfeed

enum { HEADER_MAGIC, HEADER_SIZE, HEADER_STRUCTURE, HEADER_STRINGS };
enum { BEGIN_NODE = 1, END_NODE, PROPERTY, NOP };

static const char *strings;

static uint32_t word(const uint32_t *at)
{
    const uint8_t *b = (const uint8_t *)at;

    return (uint32_t)b[0] << 24 | b[1] << 16 | b[2] << 8 | b[3];
}

static const uint32_t *first_token(FdtNode node)
{
    return node + strlen(fdt_name(node)) / 4 + 1;
}

/* Step over a token, which for a node means all that is in it. */
static const uint32_t *next_token(const uint32_t *token)
{
    switch (word(token)) {
    case PROPERTY:
        return token + 3 + (word(token + 1) + 3) / 4;
    case BEGIN_NODE:
        token = first_token(token + 1);
        while (word(token) != END_NODE) {
            token = next_token(token);
        }
        return token + 1;
    default:
        return token + 1;
    }
}

static const void *find_property(FdtNode node, const char *name, size_t *size)
{
    for (const uint32_t *token = first_token(node);
         word(token) == PROPERTY || word(token) == NOP;
         token = next_token(token)) {
        if (word(token) == PROPERTY &&
            !strcmp(strings + word(token + 2), name)) {
            *size = word(token + 1);
            return token + 3;
        }
    }
    *size = 0;
    return NULL;
}

FdtNode fdt_open(const void *tree)
{
    const uint32_t *header = tree;

    if (word(header + HEADER_MAGIC) != FDT_MAGIC) {
        panic("no device tree at 0x%lx", (unsigned long)tree);
    }
    strings = (const char *)tree + word(header + HEADER_STRINGS);
    return header + word(header + HEADER_STRUCTURE) / 4 + 1;
}

FdtNode fdt_next_child(FdtNode parent, FdtNode child)
{
    const uint32_t *token = child ? next_token(child - 1) : first_token(parent);

    for (; word(token) != END_NODE; token = next_token(token)) {
        if (word(token) == BEGIN_NODE) {
            return token + 1;
        }
    }
    return NULL;
}

const char *fdt_name(FdtNode node)
{
    return (const char *)node;
}

FdtNode fdt_child(FdtNode parent, const char *name)
{
    FDT_FOR_EACH_CHILD(child, parent) {
        if (!strcmp(fdt_name(child), name)) {
            return child;
        }
    }
    return NULL;
}

bool fdt_is_compatible(FdtNode node, const char *compatible)
{
    size_t size;
    const char *list = find_property(node, "compatible", &size);

    for (size_t at = 0; at < size; at += strlen(list + at) + 1) {
        if (!strcmp(list + at, compatible)) {
            return true;
        }
    }
    return false;
}

uint32_t fdt_cell(FdtNode node, const char *property, unsigned index)
{
    size_t size;
    const uint32_t *cells = find_property(node, property, &size);

    return index < size / 4 ? word(cells + index) : 0;
}
