/*
 * What the sinks share: the formatter, and the flush, trigger and stop logic
 * that FFCR controls
 *
 * A flush pads the open frame, and adds one of padding alone, which perf needs
 * to decode the last packets. It takes all that running sources have traced, up
 * to each one's last waypoint; until the CPUs are held, others see FlInProg.
 * With formatting off, a stop appends 0x01 and zeroes. The first trigger of a
 * capture starts the count, and if its flush is to stop the sink, the source
 * whose trace ended the count adds no more.
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#ifndef HW_CORESIGHT_SINK_H
#define HW_CORESIGHT_SINK_H

#include "compat/qemu-series.h"
#include "hw/coresight/component-types.h"
#include "lib/protocol/formatter.h"
#include "qemu/notify.h"

#define TYPE_CORESIGHT_SINK "coresight-sink"
OBJECT_DECLARE_TYPE(CoreSightSink, CoreSightSinkClass, CORESIGHT_SINK)

REG32(FFSR, 0x300)
    FIELD(FFSR, FL_IN_PROG, 0, 1)
    FIELD(FFSR, FT_STOPPED, 1, 1)
REG32(FFCR, 0x304)
    FIELD(FFCR, EN_FT, 0, 1)
    FIELD(FFCR, EN_TI, 1, 1)
    FIELD(FFCR, FON_FLIN, 4, 1)
    FIELD(FFCR, FON_TRIG_EVT, 5, 1)
    FIELD(FFCR, FLUSH_MAN, 6, 1)
    FIELD(FFCR, TRIG_ON_TRIGIN, 8, 1)
    FIELD(FFCR, TRIG_ON_TRIG_EVT, 9, 1)
    FIELD(FFCR, TRIG_ON_FL, 10, 1)
    FIELD(FFCR, STOP_ON_FL, 12, 1)
    FIELD(FFCR, STOP_ON_TRIG_EVT, 13, 1)

#define FFCR_FORMAT_BITS (R_FFCR_EN_FT_MASK | R_FFCR_EN_TI_MASK)

/* The most input that is formatted in one go. */
#define SINK_BATCH_SIZE 4096

typedef enum SinkMode {
    SINK_CIRCULAR,                  /* the only mode that counts triggers */
    SINK_SOFTWARE_FIFO,
    SINK_HARDWARE_FIFO,             /* trace goes straight to output 0 */
} SinkMode;

struct CoreSightSink {
    CoreSightComponent parent_obj;

    qemu_irq trigger_out[SINK_NUM_OUT];

    /* Subclasses set these. The mode is fixed while the sink runs. */
    uint32_t mode;
    uint32_t trigger_delay;         /* words from trigger to trigger event */

    uint32_t ffcr;
    bool running;                   /* or slow to stop */
    bool bypass;                    /* FFCR's choice when capture started */
    bool triggered;
    bool counting;                  /* the trigger event is yet to come */
    uint32_t countdown;
    Formatter formatter;

    Fault stuck_flush;
    Fault stuck_ready;

    /* A flush that waits for the CPUs to be held. No snapshot has one. */
    unsigned flush_causes;          /* 0 if there is none */
    int overtaken_id;               /* a source that is past the flush, or -1 */
    Notifier cpus_held;

    /* These never outlast a call. */
    bool flushing;
    uint32_t pending_out;
    uint8_t frames[FORMATTER_MAX_OUTPUT(SINK_BATCH_SIZE)];
};

struct CoreSightSinkClass {
    CoreSightComponentClass parent_class;

    /* Keep whole frames. Return false on an error that ends the capture. */
    bool (*store)(CoreSightSink *s, const uint8_t *frames, size_t size);

    /* Whether a stop clears trigger_delay. */
    bool clears_trigger_delay;
};

/* Whether it takes trace now. */
bool sink_is_capturing(CoreSightSink *s);

/*
 * Whether each flush or stop that the guest has asked for is complete. If not,
 * its access to @offset is reported.
 */
bool sink_check_ready(CoreSightSink *s, hwaddr offset);

/* The receive method. */
size_t sink_receive(CoreSightComponent *c, unsigned port, uint8_t trace_id,
                    const uint8_t *data, size_t size);

void sink_start(CoreSightSink *s);
/* Bypassed trace cannot be padded, so its last bytes wait for the stop. */
void sink_empty_formatter(CoreSightSink *s, bool is_stop);

/* Empty the formatter and stop, if running. Nothing upstream is flushed. */
void sink_stop(CoreSightSink *s);

/* Whether the guest, which is reading a status bit, sees the sink stopped. */
bool sink_poll_stopped(CoreSightSink *s);

/* For the store method: pulse @line as soon as that is safe. */
void sink_signal(CoreSightSink *s, unsigned line);

/* Access FFSR or FFCR. A subclass passes on the offsets it does not know. */
bool sink_read(CoreSightSink *s, hwaddr offset, uint32_t *value);
bool sink_write(CoreSightSink *s, hwaddr offset, uint32_t value);

/* Allocate the RAM that a "ram-size" property asks for, if that is sound. */
uint8_t *sink_alloc_ram(uint32_t size, Error **errp);

extern const VMStateDescription vmstate_coresight_sink;

#define VMSTATE_CORESIGHT_SINK(_field, _state) \
    VMSTATE_STRUCT(_field, _state, 1, vmstate_coresight_sink, CoreSightSink)

#endif
