/*
 * A recording of perf's as a trace: which thread ran, and with what code
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <string.h>
#include <unistd.h>

#include "tools/decode/input.h"
#include "tools/trace/chunks.h"
#include "tools/trace/trace-internal.h"

/* arm64's */
enum { SYS_READ = 63, SYS_EXECVE = 221, SYS_MMAP = 222, SYS_EXECVEAT = 281 };

/* 32-bit Linux keeps the ASID below it. */
#define ARM32_PID_SHIFT 8

typedef struct Recorded {
    Trace trace;
    Input *input;
    Library library;
    Processes *processes;
    Chunks chunks;
    const Chunk *last_chunk;
    Image *guest;               /* stands for a virtual machine's code */
} Recorded;

static uint32_t thread_id(const Cpu *cpu)
{
    const Unit *unit = cpu->unit;
    uint32_t id = cpu->context_id;

    if (unit_has_vmid(unit) && unit_vmid_is_context(unit)) {
        id = cpu->vmid;
    } else if (!unit_has_context_id(unit)) {
        return cpu->chunk->tid;
    } else if (!unit_is_etm4(unit)) {
        id >>= ARM32_PID_SHIFT;
    }
    /* The idle thread has no user space, so this kernel writes no IDs. */
    return id || cpu->level ? id : cpu->chunk->tid;
}

static Process *process_of(const Cpu *cpu)
{
    return ((Thread *)cpu->track)->process;
}

static void finish_chunk(Recorded *r, const Chunk *chunk)
{
    unsigned index = chunk - (Chunk *)r->trace.raw.chunks->data;

    processes_pass_chunk(r->processes, chunk->pid,
                         g_array_index(r->chunks.numbers, unsigned, index));
}

static void identify(Source *source, Cpu *cpu)
{
    static const uint64_t guest_layout = UINT64_MAX;
    Recorded *r = (Recorded *)source;
    uint32_t tid = thread_id(cpu);
    Thread *thread;

    if (!source->has_one_clock && cpu->chunk > r->last_chunk) {
        if (r->last_chunk) {
            finish_chunk(r, r->last_chunk);
        }
        r->last_chunk = cpu->chunk;
    }
    thread = processes_thread(r->processes, tid,
                              tid == cpu->chunk->tid ? cpu->chunk->pid : tid,
                              cpu->unit->cpu);
    cpu->track = &thread->track;
    cpu->layout = cpu->is_in_guest && unit_has_vmid(cpu->unit) ?
                  &guest_layout : &thread->process->layout;
}

static Code *locate(Source *source, Cpu *cpu, uint64_t address, Bias *bias)
{
    Recorded *r = (Recorded *)source;

    if (cpu->layout != &process_of(cpu)->layout) {
        *bias = 0;
        return &r->guest->code;
    }
    return &processes_locate(r->processes, process_of(cpu), address,
                             bias)->code;
}

static void pass_time(Source *source, uint64_t timestamp)
{
    Recorded *r = (Recorded *)source;

    processes_pass_time(r->processes,
                        clock_convert(&r->chunks.clock, timestamp));
}

/*
 * With no times, the system calls show when code changes. The loader reads a
 * library's header and then maps it.
 */
static void call_out(Source *source, Cpu *cpu, const Block *block, Bias bias)
{
    Recorded *r = (Recorded *)source;
    Process *process = process_of(cpu);
    int number = block->function->code->is_user ? trace_system_call(block) : -1;

    if (number == SYS_EXECVE || number == SYS_EXECVEAT) {
        process->exec_return = block->end + bias;
    } else if (!g_str_has_prefix(image_of(block)->name ?: "", "ld-")) {
        return;
    } else if (number == SYS_READ) {
        process->has_read_header = true;
    } else if (number == SYS_MMAP && process->has_read_header) {
        process->has_read_header = false;
        processes_pass_library(r->processes, process);
    }
}

static void resume(Source *source, Cpu *cpu, uint64_t address)
{
    Process *process = process_of(cpu);

    if (cpu->level || !process->exec_return) {
        return;
    }
    if (address != process->exec_return) {
        processes_pass_exec(((Recorded *)source)->processes, process);
    }
    process->exec_return = 0;
}

static void set_view(Trace *trace, View *view)
{
    processes_set_view(((Recorded *)trace)->processes, view);
}

static void play_stacks(Trace *trace, BranchFunction *function, void *opaque)
{
    Recorded *r = (Recorded *)trace;

    branch_stacks_play(r->input->recording, r->processes, function, opaque);
}

static void add_kernel_file(Recorded *r, const char *path, bool was_given)
{
    const char *id = g_hash_table_lookup(r->input->recording->build_ids,
                                         RECORDING_KERNEL);
    bool is_module = is_module_path(path);
    SymbolFile *file = symbol_file_open(path);

    if (file && ((!is_module && id && !g_str_equal(id, file->build_id)) ||
                 !image_add_kernel_file(processes_kernel(r->processes),
                                        r->library.kernel_folder, file)) &&
        !was_given) {
        report("warning: %s has changed since it ran, so its lines are left "
               "out", path);
    }
}

/* The names of those that were loaded, as a set */
static GHashTable *read_modules(const char *folder)
{
    g_autofree char *path = file_at(folder, "", "modules");
    GHashTable *names = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                              NULL);
    g_autofree char *text = NULL;
    char *rest, *line;

    if (path && g_file_get_contents(path, &text, NULL, NULL)) {
        for (rest = text; (line = strsep(&rest, "\n"));) {
            g_hash_table_add(names, g_strndup(line, strcspn(line, " ")));
        }
    }
    return names;
}

static void add_kernel_tree(Recorded *r, const char *tree)
{
    g_autoptr(GHashTable) loaded = read_modules(r->library.kernel_folder);
    g_autofree char *vmlinux = g_build_filename(tree, "vmlinux", NULL);
    g_autofree char *order = file_at(tree, "", "modules.order");
    g_autofree char *text = NULL;
    char *rest, *line;

    add_kernel_file(r, vmlinux, false);
    if (!order || !g_file_get_contents(order, &text, NULL, NULL)) {
        return;
    }
    for (rest = text; (line = strsep(&rest, "\n"));) {
        g_autofree char *stem = g_strndup(line, strrchr(line, '.') ?
                                          strrchr(line, '.') - line : 0);
        g_autofree char *name = g_path_get_basename(stem);
        g_autofree char *path = g_strdup_printf("%s/%s.ko", tree, stem);

        if (g_hash_table_contains(loaded, g_strdelimit(name, "-", '_'))) {
            add_kernel_file(r, path, false);
        }
    }
}

static void add_kernel_lines(Recorded *r, bool needs_lines)
{
    g_autofree char *tree = kept_link(r->input->boot, KEPT_KERNEL);

    for (unsigned i = 0; i < r->trace.given->len; i++) {
        add_kernel_file(r, ((SymbolFile *)r->trace.given->pdata[i])->path,
                        true);
    }
    if (tree && needs_lines) {
        add_kernel_tree(r, tree);
    }
}

static void check_content(const Input *input, bool takes_stacks)
{
    Recording *recording = input->recording;

    if (!recording && access(input->path, R_OK)) {
        die("cannot read '%s': %m", input->name);
    }
    if (!recording) {
        die("%s is not a recording or a capture", input->name);
    }
    input_check_whole(input);
    if (recording->auxtrace == AUXTRACE_SPE) {
        die("%s has SPE's samples, and no trace; use 'tracebed record'",
            input->name);
    }
    if (recording->auxtrace != AUXTRACE_CORESIGHT &&
        !(takes_stacks && recording->has_branch_stacks)) {
        die("%s has no trace; use 'tracebed record'", input->name);
    }
}

static void read_trace(Recorded *r, bool only_ends)
{
    const Recording *recording = r->input->recording;
    Source *source = &r->trace.source;

    r->chunks = chunks_read(recording, r->input->name,
                            coresight_survey(recording).repeats, only_ends);
    r->trace.raw = r->chunks.trace;
    source->has_one_clock =
        r->chunks.clock.is_known && recording->sample_type & PERF_SAMPLE_TIME &&
        unit_has_timestamps(&g_array_index(r->trace.raw.units, Unit, 0));
    if (source->has_one_clock) {
        source->pass_time = pass_time;
        processes_pass_time(r->processes, 0);
    } else {
        source->call_out = call_out;
        source->resume = resume;
    }
}

Trace *trace_open_recording(const TraceOptions *options, GPtrArray *given)
{
    Recorded *r = g_new0(Recorded, 1);
    Input *input = r->input = input_open(options->input);
    char *own_kernel;

    check_content(input, options->takes_stacks);
    r->guest = image_new("a virtual machine", false);
    r->trace = (Trace) {
        .source = { identify, locate },
        .name = input->name,
        .has_threads = true,
        .images = g_ptr_array_new(),
        .given = given,
        .set_view = set_view,
    };
    g_ptr_array_add(r->trace.images, r->guest);
    own_kernel = g_build_filename(input->path, KERNEL_FOLDER, NULL);
    r->library = (Library) {
        code_search_new(input->recording, input_platform(input, NULL)->guest,
                        input->boot),
        given,
        g_file_test(own_kernel, G_FILE_TEST_IS_DIR) ? own_kernel : input->boot,
        r->trace.images,
    };
    r->processes = processes_new(input->recording, &r->library);
    if (input->recording->auxtrace == AUXTRACE_CORESIGHT) {
        read_trace(r, options->only_ends);
    } else {
        r->trace.play_stacks = play_stacks;
    }
    if (options->needs_all_files) {
        processes_open_all(r->processes);
    }
    if (input->recording->covers_kernel) {
        add_kernel_lines(r, options->needs_lines);
    }
    return &r->trace;
}
