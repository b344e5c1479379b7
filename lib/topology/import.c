/*
 * Making a graph from a device tree in Linux's CoreSight bindings
 *
 * A node's "status" is ignored: vendors disable CoreSight where the firmware
 * may have locked it, and there is no such firmware here.
 *
 * Vendors' trees have slips. A bare "arm,primecell" with a CPU and an output is
 * an ETMv4. A trace unit with several inputs and no CPU is a funnel. One with
 * no "cpu" belongs to a board's only CPU. An endpoint with no remote is not
 * connected. A board with sources but no trace unit has 64 bits if its CPUs do.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include <libfdt.h>

#include "lib/topology/import.h"

#define MAX_STEM_LENGTH 31

#define STM_CHANNEL_BYTES 256
#define STM_MAX_CHANNELS 65536

#define TPDM_PID 0x1f0e00
#define TPDM_PID_DSB 0x2
#define TPDM_PID_CMB 0x4

/* The properties that the guest is shown as the board has them. */
static const char *const hints[] = {
    "arm,buffer-size",
    TOPOLOGY_LOSES_CONTEXT,
    "arm,cp14",
    "arm,cti-ctm-id",
    "arm,max-burst-size",
    "arm,scatter-gather",
    "arm,static-trace-id",
    "qcom,cmb-element-bits",
    "qcom,cmb-msrs-num",
    "qcom,dsb-element-bits",
    "qcom,dsb-msrs-num",
    "qcom,replicator-loses-context",
    "qcom,skip-power-up",
};

void import_leave_out(Import *import, TreeNode *origin, const char *sequel)
{
    if (g_hash_table_add(import->left_out, origin)) {
        g_autofree char *compatible =
            tree_printable(tree_string(origin, "compatible", 0) ?: "it");

        g_ptr_array_add(import->topology->left_out,
                        g_strdup_printf("%s: left out, as there is no model "
                                        "of %s%s", tree_path(origin),
                                        compatible, sequel));
    }
}

/* The stem ends up in the guest's tree, in QOM paths and in Graphviz. */
char *import_stem(const TreeNode *origin, const char *otherwise)
{
    size_t length = MIN(strcspn(origin->name, "@"), MAX_STEM_LENGTH);

    if (!length || !g_ascii_isalpha(origin->name[0])) {
        return g_strdup(otherwise);
    }
    return g_strcanon(g_strndup(origin->name, length),
                      G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-", '_');
}

/* The table's copy of @name, if a board may set that on @kind. */
static const char *find_setting(const TopologyKind *kind, const char *name)
{
    for (size_t i = 0; i < G_N_ELEMENTS(kind->settings); i++) {
        if (!g_strcmp0(kind->settings[i], name)) {
            return kind->settings[i];
        }
    }
    return kind->has_frame && g_str_equal(name, "pid") ? "pid" : NULL;
}

static uint32_t tpdm_datasets(const TreeNode *origin, const char *dsb,
                              const char *cmb)
{
    return (tree_has(origin, dsb) ? TPDM_PID_DSB : 0) |
           (tree_has(origin, cmb) ? TPDM_PID_CMB : 0);
}

/* What the hardware must be like, for the node's hints to be true of it. */
static void import_implied_settings(const TreeNode *origin, TopologyNode *node)
{
    if (topology_is(node, KIND_TPDM)) {
        topology_set(node, "pid", TPDM_PID |
                     (tpdm_datasets(origin, "qcom,dsb-element-bits",
                                    "qcom,cmb-element-bits") ?:
                      tpdm_datasets(origin, "qcom,dsb-msrs-num",
                                    "qcom,cmb-msrs-num")));
    } else if ((topology_is(node, KIND_ETM3) || topology_is(node, KIND_PTM)) &&
               tree_has(origin, "arm,cp14")) {
        topology_set(node, "cp14", true);
    }
}

static bool import_settings(Import *import, TreeNode *origin,
                            TopologyNode *node)
{
    int offset;

    fdt_for_each_property_offset(offset, origin->blob, origin->offset) {
        const char *name, *setting;
        int size;
        const fdt32_t *value = fdt_getprop_by_offset(origin->blob, offset,
                                                     &name, &size);

        if (!value || !g_str_has_prefix(name, "qemu,") ||
            g_str_equal(name, "qemu,kind")) {
            continue;
        }
        setting = find_setting(node->kind, name + strlen("qemu,"));
        if (!setting) {
            g_autofree char *printable = tree_printable(name);

            return import_fail(import, origin, "the kind \"%s\" has no setting "
                               "%s", node->kind->name, printable);
        }
        if (size != sizeof(*value)) {
            return import_fail(import, origin, "%s must be one number, such as "
                               "<1>", name);
        }
        topology_set(node, setting, fdt32_ld(value));
    }
    if (node->kind->has_frame && import_pid(origin)) {
        topology_set(node, "pid", import_pid(origin));
    }
    return true;
}

static void import_hints(const TreeNode *origin, TopologyNode *node)
{
    for (size_t i = 0; i < G_N_ELEMENTS(hints); i++) {
        int size;

        if (fdt_getprop(origin->blob, origin->offset, hints[i], &size)) {
            TopologyHint hint = {
                hints[i], size > 0, tree_cell(origin, hints[i], 0)
            };

            g_array_append_val(node->hints, hint);
        }
    }
}

static bool import_stimulus(Import *import, TreeNode *origin, TopologyNode *stm)
{
    TopologyRegion *region = &stm->regions[TOPOLOGY_STIMULUS];
    int index = fdt_stringlist_search(origin->blob, origin->offset, "reg-names",
                                      "stm-stimulus-base");
    uint32_t channels;

    if (!tree_region(origin, index < 0 ? 1 : index, region)) {
        return import_fail(import, origin,
                           "\"reg\" has no entry for the stimulus ports");
    }
    channels = topology_get_setting(stm, "channels",
                                    MIN(region->size / STM_CHANNEL_BYTES,
                                        STM_MAX_CHANNELS));
    if (!channels || channels > STM_MAX_CHANNELS) {
        return import_fail(import, origin, "an STM has 1 to %d channels, of %d "
                           "bytes each", STM_MAX_CHANNELS, STM_CHANNEL_BYTES);
    }
    topology_set(stm, "channels", channels);
    region->size = (channels * STM_CHANNEL_BYTES + TOPOLOGY_FRAME_SIZE - 1) &
                   -TOPOLOGY_FRAME_SIZE;
    return true;
}

static bool import_component(Import *import, TreeNode *origin,
                             Identity identity)
{
    const TopologyKind *kind = identity.kind;
    g_autofree char *stem = import_stem(origin, kind->name);
    const char *label = tree_string(origin, "label", 0);
    TopologyNode *node;
    TopologyRegion frame;

    if (import->origins->len == TOPOLOGY_MAX_COMPONENTS) {
        return topology_fail(import->error, NULL, "there are more than %d "
                             "components", TOPOLOGY_MAX_COMPONENTS);
    }
    node = topology_add(import->topology, kind, tree_path(origin), stem);
    g_ptr_array_add(import->origins, origin);
    g_hash_table_insert(import->components, origin, node);
    node->label = label ? tree_printable(label) : NULL;
    node->kind_is_guess = identity.is_guess;
    /* So the others stay where a machine of format version 1 knows them. */
    node->is_placed_last = identity.is_undeclared ||
                           kind > topology_kind(KIND_ROM_TABLE);
    import_hints(origin, node);
    import_implied_settings(origin, node);
    import_memory(import, origin, node);

    if (kind->has_frame) {
        if (!tree_region(origin, 0, &frame)) {
            return import_fail(import, origin,
                               "\"reg\" is missing or too short");
        }
        node->regions[TOPOLOGY_FRAME].base = frame.base;
    }
    return import_settings(import, origin, node) &&
           (!kind->needs_cpu || import_cpu(import, origin, node)) &&
           (!topology_is(node, KIND_STM) ||
            import_stimulus(import, origin, node));
}

static bool import_components(Import *import)
{
    TreeNode *trbe = NULL;

    import_gather_clues(import);
    for (unsigned i = 1; i < import->tree->nodes->len; i++) {
        TreeNode *origin = g_ptr_array_index(import->tree->nodes, i);
        Identity is;

        if (!import_identify(import, origin, &is)) {
            return false;
        }
        if (is.kind == topology_kind(KIND_TRBE)) {
            trbe = origin;
        } else if (is.kind && !import_component(import, origin, is)) {
            return false;
        }
    }

    /* One node stands for the buffers of all CPUs. */
    if (trbe && !topology_add_trbes(import->topology, tree_path(trbe))) {
        return import_fail(import, trbe, "a TRBE needs a CPU with an ETE");
    }
    return true;
}

static bool import_ctis(Import *import)
{
    for (unsigned i = 0; i < import->origins->len; i++) {
        TopologyNode *node = topology_node(import->topology, i);

        if (topology_is(node, KIND_CTI) &&
            !import_cti(import, g_ptr_array_index(import->origins, i), node)) {
            return false;
        }
    }
    return true;
}

static bool import_all(Import *import)
{
    Topology *topology = import->topology;

    if (!import_cpus(import) || !import_components(import) ||
        !import_board(import)) {
        return false;
    }
    if (!g_str_equal(topology->machine, "virt")) {
        return !topology->nodes->len ||
               import_fail(import, import->root, "qemu,machine must be "
                           "\"virt\" on a board with CoreSight components");
    }
    if (!topology->nodes->len) {
        return topology_fail(import->error, NULL, "the device tree has no "
                             "CoreSight component that has a model");
    }
    return import_links(import) && import_ctis(import) &&
           topology_check(topology, import->error) &&
           topology_place(topology, import->error);
}

static bool is_overlay(const TreeNode *root)
{
    TREE_FOREACH_CHILD(fragment, root) {
        if (tree_child(fragment, "__overlay__")) {
            return true;
        }
    }
    return false;
}

Topology *topology_import(const void *blob, size_t size, GError **error)
{
    g_autoptr(Tree) tree = tree_new(blob, size, error);
    g_autoptr(Topology) topology = topology_new();
    g_autoptr(GPtrArray) cpus = g_ptr_array_new();
    g_autoptr(GPtrArray) origins = g_ptr_array_new();
    g_autoptr(GHashTable) components = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) left_out = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) memories = g_ptr_array_new();
    g_autoptr(GHashTable) labelled = g_hash_table_new(g_str_hash, g_str_equal);
    Import import = {
        .tree = tree,
        .root = tree ? g_ptr_array_index(tree->nodes, 0) : NULL,
        .topology = topology,
        .cpus = cpus,
        .origins = origins,
        .components = components,
        .left_out = left_out,
        .memories = memories,
        .labelled = labelled,
        .error = error,
    };

    if (tree && import_all(&import)) {
        return g_steal_pointer(&topology);
    }
    /* What it lacks is in the tree that it belongs on. */
    if (tree && is_overlay(import.root)) {
        g_clear_error(error);
        topology_fail(error, NULL, "the device tree is an overlay; apply it to "
                      "its board with fdtoverlay, and give the result");
    }
    return NULL;
}
