/*
 * The links, sinks and other components as a board sees them
 *
 * All are CoreSightComponents (see component.h for what they share) and are
 * joined with atb_connect(). Ports count from 0 on each side.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_COMPONENT_TYPES_H
#define HW_CORESIGHT_COMPONENT_TYPES_H

#include "hw/coresight/component.h"

/* Eight inputs and one output. The static kind has no registers. */
#define TYPE_CORESIGHT_FUNNEL "coresight-funnel"
#define TYPE_CORESIGHT_STATIC_FUNNEL "coresight-static-funnel"

/* One input and two outputs. The static kind has no registers. */
#define TYPE_CORESIGHT_REPLICATOR "coresight-replicator"
#define TYPE_CORESIGHT_STATIC_REPLICATOR "coresight-static-replicator"

/*
 * Qualcomm's monitors, with one output. The static kind has no registers.
 *  + property "pid": its low byte says which datasets there are
 */
#define TYPE_CORESIGHT_TPDM "coresight-tpdm"
#define TYPE_CORESIGHT_STATIC_TPDM "coresight-static-tpdm"

/* Its aggregator, with 32 inputs and one output. */
#define TYPE_CORESIGHT_TPDA "coresight-tpda"

/* Its networks, with up to 256 inputs and one output. The second has no ID. */
#define TYPE_CORESIGHT_TNOC "coresight-tnoc"
#define TYPE_CORESIGHT_ITNOC "coresight-itnoc"

/* It filters the trace of the ETRs that are connected to its two inputs. */
#define TYPE_CORESIGHT_CTCU "coresight-ctcu"

/* What the guest cannot program: one output, or one input. */
#define TYPE_CORESIGHT_DUMMY_SOURCE "coresight-dummy-source"
#define TYPE_CORESIGHT_DUMMY_SINK "coresight-dummy-sink"

/*
 * The Trace Memory Controller's configurations. Each has one input and the
 * sink triggers. An ETF has an output; an ETR's may lead to a CATU or a CTCU.
 *  + property "pid": one of those below makes it the SoC-600 design
 *  + property "ram-size" (ETB, ETF; uint32): bytes, a power of two
 *  + property "scatter-gather" (ETR; bool, default on; SoC-600 has none)
 */
#define TYPE_CORESIGHT_ETB "coresight-etb"
#define TYPE_CORESIGHT_ETF "coresight-etf"
#define TYPE_CORESIGHT_ETR "coresight-etr"

#define CORESIGHT_PID_SOC600_ETR 0x000bb9e8
#define CORESIGHT_PID_SOC600_ETB 0x000bb9e9
#define CORESIGHT_PID_SOC600_ETF 0x000bb9ea

/* The top of the ID is the revision. */
static inline bool coresight_is_soc600_etr(uint64_t pid)
{
    return (pid & 0xfffff) == CORESIGHT_PID_SOC600_ETR;
}

/*
 * One input and the sink triggers.
 *  + property "ram-size" (uint32): bytes, a power of two
 */
#define TYPE_CORESIGHT_ETB10 "coresight-etb10"

/*
 * One input and the sink triggers.
 *  + property "chardev": takes the trace; QEMU exits if a write to it fails
 */
#define TYPE_CORESIGHT_TPIU "coresight-tpiu"

/* The sinks' CORESIGHT_TRIGGER_IN and CORESIGHT_TRIGGER_OUT lines. */
enum { SINK_IN_TRIGGER, SINK_IN_FLUSH, SINK_NUM_IN };
enum { SINK_OUT_FULL, SINK_OUT_ACQCOMP, SINK_OUT_FLUSHCOMP, SINK_NUM_OUT };

/*
 * Translates the addresses of the ETR that is connected to its one input.
 *  + sysbus IRQ 0: address error, level-triggered; may be left unconnected
 */
#define TYPE_CORESIGHT_CATU "coresight-catu"

/*
 * One output.
 *  + sysbus MMIO region 1: the stimulus ports
 *  + property "channels" (uint32, 1 to 65536): each takes STM_CHANNEL_SIZE
 *    bytes of region 1
 *  + property "counter-frequency" (uint64): the CPUs' "cntfrq", for timestamps
 */
#define TYPE_CORESIGHT_STM "coresight-stm"

#define STM_CHANNEL_SIZE 256

/* The STM's CORESIGHT_TRIGGER_OUT lines. Its inputs are hardware events. */
enum { STM_OUT_SPTE, STM_OUT_SW, STM_OUT_ASYNC, STM_OUT_HETE, STM_NUM_OUT };
#define STM_EVENTS 32

/*
 * A Cross Trigger Interface. It has no ATB ports.
 *  + property "triggers" (uint32, 1 to 32, default 8): the number of
 *    CORESIGHT_TRIGGER_IN lines, and of CORESIGHT_TRIGGER_OUT lines
 *  + property "matrix" (uint32, default 0): CTIs with the same number share
 *    their channels
 *  + link property "cpu": the CPU that it belongs to, if any
 *  + sysbus IRQ 0: high while one trigger output shows in TRIGOUTSTATUS
 *  + property "irq-trigger" (uint32, default none): that output
 */
#define TYPE_CORESIGHT_CTI "coresight-cti"

#define CTI_MAX_TRIGGERS 32

/*
 * The PC sampling registers of a CPU's external debug interface.
 *  + link property "cpu"
 */
#define TYPE_CORESIGHT_CPU_DEBUG "coresight-cpu-debug"

/* A list of components, for software that has no device tree. */
#define TYPE_CORESIGHT_ROM_TABLE "coresight-rom-table"

/*
 * List the component at @address in @table, which must be mapped already. This
 * fails if the table is full (960 entries) or over 2 GiB away.
 */
bool coresight_rom_table_add(DeviceState *table, hwaddr address, Error **errp);

#endif
