/*
 * Reading one CPU's list, step by step
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <inttypes.h>
#include <stdio.h>

#include "lib/pc-list/list.h"

#define PAGE_BYTES 4096

typedef struct Page {
    uint64_t number;
    bool rewritten;
    uint8_t bytes[PAGE_BYTES];
    bool known[PAGE_BYTES];
    bool a64[PAGE_BYTES];
} Page;

typedef struct BlockCode {
    const Record *first;
    unsigned count;
    uint64_t loaded_at;
} BlockCode;

struct List {
    const Record *records, *end;
    GArray *blocks;             /* BlockCode, by ID */
    GHashTable *pages;
};

static Page *find_page(const List *list, uint64_t address)
{
    uint64_t number = address / PAGE_BYTES;

    return g_hash_table_lookup(list->pages, &number);
}

static Page *page_at(List *list, uint64_t address)
{
    Page *page = find_page(list, address);

    if (!page) {
        page = g_new0(Page, 1);
        page->number = address / PAGE_BYTES;
        g_hash_table_insert(list->pages, &page->number, page);
    }
    return page;
}

static void store_byte(List *list, uint64_t address, uint8_t byte, Isa isa)
{
    Page *page = page_at(list, address);
    unsigned offset = address % PAGE_BYTES;

    page->rewritten |= page->known[offset] && page->bytes[offset] != byte;
    page->known[offset] = true;
    page->a64[offset] = isa == ISA_A64;
    page->bytes[offset] = byte;
}

static void load_block(List *list, BlockCode *block, uint64_t address)
{
    block->loaded_at = address;
    for (const Record *r = block->first; r < block->first + block->count; r++) {
        for (unsigned i = 0; i < r->code.size; i++) {
            store_byte(list, address++, r->code.opcode >> 8 * i, r->code.isa);
        }
    }
    /* The decoder reads four bytes even for a 16-bit instruction. */
    page_at(list, address);
}

static BlockCode *block_code(const List *list, uint32_t id)
{
    if (id >= list->blocks->len) {
        g_array_set_size(list->blocks, id + 1);
    }
    return &g_array_index(list->blocks, BlockCode, id);
}

List *list_open(const char *path)
{
    GMappedFile *file = g_mapped_file_new(path, false, NULL);
    List *list = g_new0(List, 1);

    list->blocks = g_array_new(false, true, sizeof(BlockCode));
    list->pages = g_hash_table_new(g_int64_hash, g_int64_equal);
    if (file) {
        list->records = (const Record *)g_mapped_file_get_contents(file);
        list->end = list->records +
                    g_mapped_file_get_length(file) / sizeof(Record);
    }
    for (const Record *r = list->records; r < list->end; r++) {
        BlockCode *block;

        if (r->kind == RECORD_CODE) {
            block = block_code(list, r->code.block);
            if (block->count++ == 0) {
                block->first = r;
            }
        } else if (r->kind == RECORD_BLOCK) {
            block = block_code(list, r->block.id);
            if (block->loaded_at != r->block.pc) {
                load_block(list, block, r->block.pc);
            }
        }
    }
    return list;
}

bool list_is_rewritten(const List *list, uint64_t address)
{
    const Page *page = find_page(list, address);

    return page && page->rewritten;
}

bool list_is_a64(const List *list, uint64_t address)
{
    const Page *page = find_page(list, address);

    return page && page->a64[address % PAGE_BYTES];
}

size_t list_read_code(const List *list, uint64_t address, size_t size,
                      uint8_t *out)
{
    size_t done = 0;

    while (done < size) {
        size_t offset = (address + done) % PAGE_BYTES;
        size_t part = MIN(size - done, PAGE_BYTES - offset);
        const Page *page = find_page(list, address + done);

        if (!page || page->rewritten) {
            break;
        }
        memcpy(out + done, page->bytes + offset, part);
        done += part;
    }
    return done;
}

static void take_access(Step *step, const Record *access)
{
    if (!step->loads && !step->stores) {
        step->address = access[0].access.address;
        step->physical = access[1].access.address;
    }
    *(access->access.is_store ? &step->stores : &step->loads) = true;
}

static void take_instruction(Cursor *cursor)
{
    const Record *code = cursor->code + cursor->index;
    Step *step = &cursor->step;

    step->kind = STEP_INSTRUCTION;
    step->opcode = code->code.opcode;
    step->size = code->code.size;
    step->isa = code->code.isa;
    step->failed = step->loads = step->stores = false;
    step->order = 0;
    for (const Record *r = cursor->notes; r < cursor->next; r++) {
        if (r->kind == RECORD_FAILED && r->failed_index == cursor->index) {
            step->failed = true;
        } else if (r->kind == RECORD_ORDER &&
                   is_mark(step->opcode, MARK_ORDER)) {
            step->order = r->order;
        } else if (r->kind == RECORD_ACCESS &&
                   r->access.index == cursor->index) {
            take_access(step, r);
        }
    }
}

void list_advance(Cursor *cursor)
{
    Step *step = &cursor->step;

    if (step->kind == STEP_INSTRUCTION) {
        step->number++;
        if (++cursor->index < cursor->count) {
            step->pc += step->size;
            take_instruction(cursor);
            return;
        }
    }
    cursor->notes = cursor->next;
    while (cursor->next < cursor->list->end) {
        const Record *r = cursor->next++;

        if (r->kind == RECORD_BLOCK && r->block.completed) {
            cursor->code = block_code(cursor->list, r->block.id)->first;
            cursor->index = 0;
            cursor->count = r->block.completed;
            step->pc = r->block.pc;
            step->level = r->block.level;
            take_instruction(cursor);
            return;
        } else if (r->kind == RECORD_EXCEPTION) {
            step->kind = STEP_EXCEPTION;
            step->pc = r->exception.return_address;
            step->level = r->exception.from;
            step->hyp_trap = r->exception.hyp_trap;
            step->cause = r->exception.cause;
            return;
        } else if (r->kind == RECORD_CONTEXT) {
            step->context = r->context;
        } else if (r->kind == RECORD_BLOCK || r->kind == RECORD_CODE) {
            cursor->notes = cursor->next;
        }
    }
    step->kind = STEP_END;
}

Cursor list_start(const List *list)
{
    Cursor cursor = { .list = list, .next = list->records };

    list_advance(&cursor);
    return cursor;
}

void step_print(const Step *step)
{
    static const char *const causes[] = {
        "SVC", "HVC", "SMC", "trap", "alignment", "instruction fault",
        "data fault", "instruction debug", "data debug", "IRQ", "FIQ", "SError",
    };
    const char *state = step->level.secure ? "Secure " : "";

    switch (step->kind) {
    case STEP_INSTRUCTION:
        printf("#%" PRIu64 " %sEL%u 0x%" PRIx64 ": %0*x%s\n", step->number,
               state, step->level.el, step->pc, 2 * step->size, step->opcode,
               step->failed ? " (condition failed)" : "");
        break;
    case STEP_EXCEPTION:
        printf("%s from %sEL%u, to return to 0x%" PRIx64 "\n",
               causes[step->cause], state, step->level.el, step->pc);
        break;
    case STEP_END:
        printf("end of the list\n");
        break;
    }
}
