/*
 * A board's trace hardware as a plain graph
 *
 * This folder needs only glib and libfdt, so that QEMU and the tracebed
 * command read a board with the same code.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef LIB_TOPOLOGY_TOPOLOGY_H
#define LIB_TOPOLOGY_TOPOLOGY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Limits on a device tree, and on the graph in it. */
#define TOPOLOGY_MAX_FILE_SIZE (4 << 20)
#define TOPOLOGY_MAX_DEPTH 32
#define TOPOLOGY_MAX_TREE_NODES 32768
#define TOPOLOGY_MAX_COMPONENTS 2048
#define TOPOLOGY_MAX_FRAMES 960
#define TOPOLOGY_MAX_PATH_LENGTH 64
#define TOPOLOGY_MAX_PATHS 64
#define TOPOLOGY_MAX_CPUS 512

#define TOPOLOGY_MAX_INPUTS 256
#define TOPOLOGY_MAX_OUTPUTS 2
#define TOPOLOGY_MAX_TRIGGERS 32
#define TOPOLOGY_MAX_MEMORIES 8
#define TOPOLOGY_NO_CPU (-1)
#define TOPOLOGY_NO_ADDRESS UINT64_MAX

#define TOPOLOGY_LOSES_CONTEXT "arm,coresight-loses-context-with-cpu"
#define TOPOLOGY_SPE "arm,statistical-profiling-extension-v1"

#define TOPOLOGY_ERROR topology_error_quark()
GQuark topology_error_quark(void);

typedef enum TopologyRole {
    TOPOLOGY_TRACE_UNIT,
    TOPOLOGY_SOURCE,
    TOPOLOGY_LINK,
    TOPOLOGY_SINK,
    TOPOLOGY_HELPER,
} TopologyRole;

typedef enum TopologyKindId {
    KIND_NONE,
    KIND_ETM3,
    KIND_PTM,
    KIND_ETM4,
    KIND_ETM4_SYSREG,
    KIND_ETE,
    KIND_STM,
    KIND_FUNNEL,
    KIND_STATIC_FUNNEL,
    KIND_REPLICATOR,
    KIND_STATIC_REPLICATOR,
    KIND_ETB10,
    KIND_ETB,
    KIND_ETF,
    KIND_ETR,
    KIND_TPIU,
    KIND_TRBE,
    KIND_CATU,
    KIND_CTI,
    KIND_CPU_DEBUG,
    KIND_ROM_TABLE,
    /* Format version 1 lacks these, so they come last. Add others here. */
    KIND_TPDM,
    KIND_STATIC_TPDM,
    KIND_TPDA,
    KIND_TNOC,
    KIND_ITNOC,
    KIND_CTCU,
    KIND_DUMMY_SOURCE,
    KIND_DUMMY_SINK,
} TopologyKindId;

/* One kind of component. Its QOM type is "coresight-" and then its name. */
typedef struct TopologyKind {
    const char *name;
    const char *compatible;
    TopologyRole role;
    const char *acpi_id;        /* NULL if the DSDT cannot list it */
    unsigned inputs, outputs;
    bool has_frame;             /* It has memory-mapped registers. */
    bool lacks_ids;             /* Its frame does not say what it is. */
    bool needs_cpu;
    /* The device's properties that a board may set, as "qemu,NAME". */
    const char *settings[3];
} TopologyKind;

const TopologyKind *topology_kind(TopologyKindId id);
/* NULL if there is no such kind. */
const TopologyKind *topology_kind_by_name(const char *name);

typedef struct TopologyNode TopologyNode;

typedef struct TopologyPort {
    TopologyNode *peer;         /* NULL if nothing is connected */
    unsigned peer_port;
    TopologyNode *only_source;  /* if an output passes that one's trace alone */
} TopologyPort;

typedef struct TopologyRegion {
    uint64_t base, size;        /* The size is 0 if there is no such region. */
} TopologyRegion;

enum { TOPOLOGY_FRAME, TOPOLOGY_STIMULUS, TOPOLOGY_REGIONS };

/* A node of /reserved-memory that a component's "memory-region" names. */
typedef struct TopologyMemory {
    char *path;                 /* in the board's file, for messages */
    char *stem;
    TopologyRegion region;      /* as the board has it; perhaps with no base */
    bool no_map;
} TopologyMemory;

typedef struct TopologyMemoryUse {
    unsigned index;             /* in Topology.memories */
    char *name;                 /* from "memory-region-names", or NULL */
} TopologyMemoryUse;

typedef struct TopologySetting {
    const char *name;
    uint32_t value;
} TopologySetting;

/* A property that means something to the guest's driver alone. */
typedef struct TopologyHint {
    const char *name;
    bool has_value;
    uint32_t value;
} TopologyHint;

/* The signal types of the CTI binding that lead to something we model. */
typedef enum TopologySignalType {
    TOPOLOGY_PE_CTIIRQ = 7,
    TOPOLOGY_ETM_EXTOUT = 10,
    TOPOLOGY_ETM_EXTIN = 11,
    TOPOLOGY_SNK_FULL = 12,
    TOPOLOGY_SNK_ACQCOMP = 13,
    TOPOLOGY_SNK_FLUSHCOMP = 14,
    TOPOLOGY_SNK_FLUSHIN = 15,
    TOPOLOGY_SNK_TRIGIN = 16,
    TOPOLOGY_STM_ASYNCOUT = 17,
    TOPOLOGY_STM_TOUT_SPTE = 18,
    TOPOLOGY_STM_TOUT_SW = 19,
    TOPOLOGY_STM_TOUT_HETE = 20,
    TOPOLOGY_STM_HWEVENT = 21,
} TopologySignalType;

typedef struct TopologySignals {
    unsigned count;
    uint32_t numbers[TOPOLOGY_MAX_TRIGGERS];    /* at the CTI */
    uint32_t types[TOPOLOGY_MAX_TRIGGERS];
} TopologySignals;

/* The trigger signals between a CTI and one device, CPU or named thing. */
typedef struct TopologyConnection {
    TopologyNode *device;
    bool to_cpu;
    char *name;
    TopologySignals in, out, filtered;
} TopologyConnection;

struct TopologyNode {
    const TopologyKind *kind;
    bool kind_is_guess;
    unsigned index;             /* in Topology.nodes */
    char *path;                 /* in the board's file, for messages */
    char *stem;                 /* The node's name, up to the "@". */
    char *name;                 /* Unique: ADDRESS.STEM as in Linux, or STEM. */
    int cpu;
    TopologyRegion regions[TOPOLOGY_REGIONS];
    bool moved;                 /* The frame is not where the board has it. */
    bool is_placed_last;
    TopologyPort *in;           /* as many as its kind has */
    TopologyPort out[TOPOLOGY_MAX_OUTPUTS];
    GArray *settings;           /* of TopologySetting */
    GArray *hints;              /* of TopologyHint */
    char *label;                /* NULL if it has none */
    GArray *memories;           /* of TopologyMemoryUse */

    /* For a CTI. The Armv8 kind has one connection at most, to its ETM. */
    bool is_v8_cti;
    GArray *connections;        /* of TopologyConnection */
};

typedef struct Topology {
    char *description;
    char *machine;              /* "virt", or a machine with no graph */
    char *cpu_type;             /* for -cpu; NULL for the machine's default */
    unsigned cpu_count;
    unsigned word_size;         /* 32 or 64 */
    bool wants_el2;
    bool gates_clocks;          /* The guest can stop each component's clock. */
    bool has_spe, has_brbe;     /* on all CPUs */
    unsigned last_level_size;   /* of its shared cache; 0 if it does not say */

    GPtrArray *nodes;           /* of TopologyNode */
    GArray *memories;           /* of TopologyMemory */
    GPtrArray *left_out;        /* of "PATH: reason", one for each such node */
} Topology;

/*
 * Read and check the board in a flattened device tree, which may hold anything.
 * An error names the node or the cause, but not the file.
 */
Topology *topology_import(const void *blob, size_t size, GError **error);

/* A board with a trace unit of kind @unit for each CPU, and sinks for them. */
Topology *topology_generate(const TopologyKind *unit, unsigned cpu_count);

/* Drop the CPUs from number @cpu_count on, and what belongs to them. */
void topology_limit_cpus(Topology *topology, unsigned cpu_count);

/*
 * If every CPU has a TRBE, give each further one below number @cpu_count an ETE
 * and a TRBE, which need no link. Return false on any other board.
 */
bool topology_add_cpus(Topology *topology, unsigned cpu_count);

/* Whether @data starts as a flattened device tree does. */
bool topology_is_blob(const void *data, size_t size);

/* The content of a file, if that is within TOPOLOGY_MAX_FILE_SIZE. */
GBytes *topology_read_file(const char *path, GError **error);

void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)

static inline TopologyNode *topology_node(const Topology *topology, unsigned i)
{
    return g_ptr_array_index(topology->nodes, i);
}

static inline bool topology_is(const TopologyNode *node, TopologyKindId id)
{
    return node->kind == topology_kind(id);
}

static inline bool topology_has_ids(const TopologyNode *node)
{
    return node->kind->has_frame && !node->kind->lacks_ids;
}

/* Whether the board gives @node that property for its driver. */
bool topology_has_hint(const TopologyNode *node, const char *name);

/* The trace unit of CPU number @cpu, or NULL. */
TopologyNode *topology_trace_unit(const Topology *topology, int cpu);

/* The first node of kind @id, or NULL. */
TopologyNode *topology_first(const Topology *topology, TopologyKindId id);

uint32_t topology_get_setting(const TopologyNode *node, const char *name,
                              uint32_t otherwise);

#endif
