/*
 * A board's trace hardware as a plain graph
 *
 * This folder needs only glib and libfdt, so that QEMU and the tracebed
 * command read a board with the same code.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_TOPOLOGY_TOPOLOGY_H
#define HW_CORESIGHT_TOPOLOGY_TOPOLOGY_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Limits on a device tree, and on the graph in it. */
#define TOPOLOGY_MAX_FILE_SIZE (4 << 20)
#define TOPOLOGY_MAX_DEPTH 32
#define TOPOLOGY_MAX_TREE_NODES 32768
#define TOPOLOGY_MAX_COMPONENTS 2048
#define TOPOLOGY_MAX_PATH_LENGTH 64
#define TOPOLOGY_MAX_CPUS 512

#define TOPOLOGY_MAX_INPUTS 8
#define TOPOLOGY_MAX_OUTPUTS 2
#define TOPOLOGY_NO_CPU (-1)

#define TOPOLOGY_ERROR topology_error_quark()
GQuark topology_error_quark(void);

typedef enum TopologyRole {
    TOPOLOGY_TRACE_UNIT,
    TOPOLOGY_SOURCE,
    TOPOLOGY_LINK,
    TOPOLOGY_SINK,
    TOPOLOGY_HELPER,
} TopologyRole;

/* One kind of component. Its QOM type is "coresight-" and then its name. */
typedef struct TopologyKind {
    const char *name;
    const char *compatible;
    TopologyRole role;
    unsigned inputs, outputs;
    bool has_frame;             /* It has memory-mapped registers. */
    bool needs_cpu;
    /* The device's properties that a board may set, as "qemu,NAME". */
    const char *settings[4];
} TopologyKind;

typedef struct TopologyNode TopologyNode;

typedef struct TopologyPort {
    TopologyNode *peer;         /* NULL if nothing is connected */
    unsigned peer_port;
} TopologyPort;

typedef struct TopologyRegion {
    uint64_t base, size;        /* The size is 0 if there is no such region. */
} TopologyRegion;

enum { TOPOLOGY_FRAME, TOPOLOGY_STIMULUS, TOPOLOGY_REGIONS };

typedef struct TopologySetting {
    const char *name;
    uint32_t value;
} TopologySetting;

struct TopologyNode {
    const TopologyKind *kind;
    unsigned index;             /* in Topology.nodes */
    char *path;                 /* in the board's file, for messages */
    char *stem;                 /* The node's name, up to the "@". */
    char *name;                 /* Unique; Linux calls the device the same. */
    int cpu;
    TopologyRegion regions[TOPOLOGY_REGIONS];
    TopologyPort in[TOPOLOGY_MAX_INPUTS];
    TopologyPort out[TOPOLOGY_MAX_OUTPUTS];
    GArray *settings;           /* of TopologySetting */
};

typedef struct Topology {
    char *description;
    char *machine;              /* "virt", or a machine with no graph */
    char *cpu_type;             /* for -cpu; NULL for the machine's default */
    unsigned cpu_count;
    unsigned word_size;         /* 32 or 64 */
    bool wants_el2;

    GPtrArray *nodes;           /* of TopologyNode */
    GPtrArray *left_out;        /* of "PATH: reason", one for each such node */
} Topology;

/*
 * Read and check the board in a flattened device tree, which may hold anything.
 * An error names the node or the cause, but not the file.
 */
Topology *topology_import(const void *blob, size_t size, GError **error);

/* The content of a file, if that is within TOPOLOGY_MAX_FILE_SIZE. */
GBytes *topology_read_file(const char *path, GError **error);

void topology_free(Topology *topology);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Topology, topology_free)

static inline TopologyNode *topology_node(const Topology *topology, unsigned i)
{
    return g_ptr_array_index(topology->nodes, i);
}

#endif
