/*
 * The shared folder's virtio-fs device, and its requests' way in and out
 *
 * SPDX-License-Identifier: GPL-2.0-or-later
 */

#include "qemu/osdep.h"
#include "qapi/error.h"
#include "qemu/cutils.h"
#include "qemu/error-report.h"
#include "qemu/iov.h"
#include "compat/qemu-series.h"
#include "hw/share/share.h"
#include "hw/virtio/virtio-pci.h"
#include "standard-headers/linux/virtio_fs.h"
#include "standard-headers/linux/virtio_ids.h"

#define TYPE_VIRTIO_SHARE "x-virtio-share-device"
OBJECT_DECLARE_SIMPLE_TYPE(VirtIOShare, VIRTIO_SHARE)

#define TYPE_VIRTIO_SHARE_PCI "x-virtio-share-pci-base"
OBJECT_DECLARE_SIMPLE_TYPE(VirtIOSharePCI, VIRTIO_SHARE_PCI)

/* One is for urgent requests. */
#define QUEUES 2
#define PROTOCOL_MINOR 31
#define SMALLEST_PAGE (4 * KiB)

struct VirtIOShare {
    VirtIODevice parent_obj;

    char *tag;
    char *path;
    char *journal;
    QEMUBH *backlog;
    Share share;
};

struct VirtIOSharePCI {
    VirtIOPCIProxy parent_obj;

    VirtIOShare device;
};

ssize_t share_answer(ShareRequest *request, const void *data, size_t size)
{
    return iov_from_buf(request->element.in_sg, request->element.in_num,
                        sizeof(struct fuse_out_header), data, size);
}

void share_reply(ShareRequest *request, ssize_t result)
{
    VirtQueueElement *element = &request->element;
    struct fuse_out_header header = {
        .len = sizeof(header) + MAX(result, 0),
        .error = MIN(result, 0),
        .unique = request->header.unique,
    };

    iov_from_buf(element->in_sg, element->in_num, 0, &header, sizeof(header));
    virtqueue_push(request->queue, element,
                   MIN(header.len, iov_size(element->in_sg, element->in_num)));
    virtio_notify(request->device, request->queue);
    g_free(request);
}

void share_drop(ShareRequest *request)
{
    virtqueue_detach_element(request->queue, &request->element, 0);
    g_free(request);
}

static void share_unmount(Share *s)
{
    share_locks_reset(s);
    g_hash_table_remove_all(s->handles);
    g_hash_table_remove_all(s->nodes_by_file);
    g_hash_table_remove_all(s->nodes);
}

static ssize_t share_init(Share *s, ShareRequest *request)
{
    const struct fuse_init_in *offer = &request->in.init;
    struct fuse_init_out terms = {
        .major = FUSE_KERNEL_VERSION,
        .minor = PROTOCOL_MINOR,
        .max_readahead = offer->max_readahead,
        .flags = offer->flags &
                 (FUSE_ASYNC_READ | FUSE_ATOMIC_O_TRUNC | FUSE_AUTO_INVAL_DATA |
                  FUSE_BIG_WRITES | FUSE_FLOCK_LOCKS | FUSE_MAX_PAGES |
                  FUSE_PARALLEL_DIROPS | FUSE_POSIX_LOCKS),
        .max_write = SHARE_MAX_TRANSFER,
        .max_pages = SHARE_MAX_TRANSFER / SMALLEST_PAGE,
    };

    if (offer->major != FUSE_KERNEL_VERSION || offer->minor < PROTOCOL_MINOR) {
        return -EPROTO;
    }
    share_unmount(s);
    return share_node_add_root(s) ?:
           share_answer(request, &terms, sizeof(terms));
}

static ssize_t share_destroy(Share *s, ShareRequest *request)
{
    share_unmount(s);
    return 0;
}

static ssize_t share_forget(Share *s, ShareRequest *request)
{
    share_node_forget(s, request->node, request->in.forget.nlookup);
    return 0;
}

/* Linux finds another way for each of the others, or does without. */
static ShareOperation *const operations[] = {
    [FUSE_CREATE] = share_create,
    [FUSE_DESTROY] = share_destroy,
    [FUSE_FALLOCATE] = share_fallocate,
    [FUSE_FLUSH] = share_flush,
    [FUSE_FORGET] = share_forget,
    [FUSE_FSYNC] = share_fsync,
    [FUSE_FSYNCDIR] = share_fsync,
    [FUSE_GETATTR] = share_getattr,
    [FUSE_GETLK] = share_getlk,
    [FUSE_INIT] = share_init,
    [FUSE_IOCTL] = share_ioctl,
    [FUSE_LINK] = share_link,
    [FUSE_LOOKUP] = share_lookup,
    [FUSE_LSEEK] = share_lseek,
    [FUSE_MKDIR] = share_mkdir,
    [FUSE_MKNOD] = share_mknod,
    [FUSE_OPEN] = share_open,
    [FUSE_OPENDIR] = share_open,
    [FUSE_READ] = share_read,
    [FUSE_READDIR] = share_readdir,
    [FUSE_READLINK] = share_readlink,
    [FUSE_RELEASE] = share_release,
    [FUSE_RELEASEDIR] = share_release,
    [FUSE_RENAME] = share_rename,
    [FUSE_RENAME2] = share_rename,
    [FUSE_RMDIR] = share_remove,
    [FUSE_SETATTR] = share_setattr,
    [FUSE_SETLK] = share_setlk,
    [FUSE_SETLKW] = share_setlk,
    [FUSE_STATFS] = share_statfs,
    [FUSE_SYMLINK] = share_symlink,
    [FUSE_UNLINK] = share_remove,
    [FUSE_WRITE] = share_write,
};

static ssize_t share_serve(Share *s, ShareRequest *request)
{
    const VirtQueueElement *element = &request->element;
    struct fuse_in_header *header = &request->header;

    memset(&request->in, 0, sizeof(request->in));
    *header = (struct fuse_in_header) {};
    iov_to_buf(element->out_sg, element->out_num, 0, header, sizeof(*header));
    iov_to_buf(element->out_sg, element->out_num, sizeof(*header), &request->in,
               sizeof(request->in) - 2);

    if (header->opcode >= ARRAY_SIZE(operations) ||
        !operations[header->opcode]) {
        return -ENOSYS;
    }
    request->node = g_hash_table_lookup(s->nodes, &header->nodeid);
    if (!request->node && header->opcode != FUSE_INIT &&
        header->opcode != FUSE_DESTROY) {
        return -ESTALE;
    }
    return operations[header->opcode](s, request);
}

/* With ioeventfd=off this is the vCPU's thread, so none sleeps or is woken. */
static void virtio_share_handle_queue(VirtIODevice *vdev, VirtQueue *queue)
{
    for (int i = virtio_queue_get_num(vdev, virtio_get_queue_index(queue));
         i > 0; i--) {
        ShareRequest *request = virtqueue_pop(queue, sizeof(*request));
        ssize_t result;

        if (!request) {
            return;
        }
        request->device = vdev;
        request->queue = queue;
        result = share_serve(&VIRTIO_SHARE(vdev)->share, request);
        if (result != SHARE_PENDING) {
            share_reply(request, result);
        }
    }
    /* Another CPU keeps adding requests, and need not notify us of them. */
    qemu_bh_schedule(VIRTIO_SHARE(vdev)->backlog);
}

static void virtio_share_handle_backlog(void *vdev)
{
    for (int i = 0; i < QUEUES; i++) {
        virtio_queue_notify(vdev, i);
    }
}

static void virtio_share_get_config(VirtIODevice *vdev, uint8_t *data)
{
    struct virtio_fs_config config = { .num_request_queues = cpu_to_le32(1) };

    pstrcpy((char *)config.tag, sizeof(config.tag), VIRTIO_SHARE(vdev)->tag);
    memcpy(data, &config, sizeof(config));
}

static uint64_t virtio_share_get_features(VirtIODevice *vdev, uint64_t features,
                                          Error **errp)
{
    /* A request that waits for a lock would outlive its queue. */
    virtio_clear_feature(&features, VIRTIO_F_RING_RESET);
    return features;
}

static void virtio_share_reset(VirtIODevice *vdev)
{
    share_unmount(&VIRTIO_SHARE(vdev)->share);
}

static void virtio_share_realize(DeviceState *dev, Error **errp)
{
    VirtIODevice *vdev = VIRTIO_DEVICE(dev);
    VirtIOShare *device = VIRTIO_SHARE(dev);
    Share *s = &device->share;

    QEMU_BUILD_BUG_MSG(HOST_BIG_ENDIAN, "FUSE has the guest's byte order");
    if (!device->tag || !device->path) {
        error_setg(errp, "a share needs a tag and a path");
        return;
    }
    s->root_fd = qemu_open(device->path, O_PATH | O_DIRECTORY, errp);
    if (s->root_fd < 0) {
        return;
    }
    s->journal_fd = -1;
    if (device->journal) {
        s->journal_fd = qemu_open(device->journal, O_RDWR, errp);
        if (s->journal_fd < 0) {
            close(s->root_fd);
            return;
        }
    }
    /* A write beyond "ulimit -f" is to fail, and not to end QEMU. */
    signal(SIGXFSZ, SIG_IGN);
    share_nodes_init(s);
    share_files_init(s);
    share_locks_init(s);
    share_journal_init(s);

    virtio_init(vdev, VIRTIO_ID_FS, sizeof(struct virtio_fs_config));
    device->backlog = virtio_bh_new_guarded(dev, virtio_share_handle_backlog,
                                            vdev);
    for (int i = 0; i < QUEUES; i++) {
        virtio_add_queue(vdev, SHARE_QUEUE_SIZE, virtio_share_handle_queue);
    }
}

static int virtio_share_pre_save(void *opaque)
{
    if (g_hash_table_size(VIRTIO_SHARE(opaque)->share.nodes)) {
        error_report("a machine that has a share mounted cannot be saved");
        return -EBUSY;
    }
    return 0;
}

static const VMStateDescription vmstate_virtio_share = {
    .name = "virtio-share",
    .version_id = 1,
    .minimum_version_id = 1,
    .pre_save = virtio_share_pre_save,
    .fields = (const VMStateField[]) {
        VMSTATE_VIRTIO_DEVICE,
        VMSTATE_END_OF_LIST()
    },
};

static const Property virtio_share_properties[] = {
    DEFINE_PROP_STRING("tag", VirtIOShare, tag),
    DEFINE_PROP_STRING("path", VirtIOShare, path),
    DEFINE_PROP_STRING("journal", VirtIOShare, journal),
};

static void virtio_share_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);
    VirtioDeviceClass *vdc = VIRTIO_DEVICE_CLASS(klass);

    device_class_set_props(dc, virtio_share_properties);
    dc->vmsd = &vmstate_virtio_share;
    dc->user_creatable = false;
    vdc->realize = virtio_share_realize;
    vdc->reset = virtio_share_reset;
    vdc->get_config = virtio_share_get_config;
    vdc->get_features = virtio_share_get_features;
}

static void virtio_share_pci_realize(VirtIOPCIProxy *proxy, Error **errp)
{
    qdev_realize(DEVICE(&VIRTIO_SHARE_PCI(proxy)->device), BUS(&proxy->bus),
                 errp);
}

static void virtio_share_pci_init(Object *obj)
{
    VirtIOSharePCI *pci = VIRTIO_SHARE_PCI(obj);

    virtio_instance_init_common(obj, &pci->device, sizeof(pci->device),
                                TYPE_VIRTIO_SHARE);
}

/* It has no MSI vectors, as QEMU's GICv3 searches all its LPIs at each MSI. */
static void virtio_share_pci_class_init(ObjectClass *klass, ClassData *data)
{
    DeviceClass *dc = DEVICE_CLASS(klass);

    dc->desc = "The folder that tracebed shares with its guest";
    dc->hotpluggable = false;
    set_bit(DEVICE_CATEGORY_STORAGE, dc->categories);
    PCI_DEVICE_CLASS(klass)->vendor_id = PCI_VENDOR_ID_REDHAT_QUMRANET;
    PCI_DEVICE_CLASS(klass)->class_id = PCI_CLASS_STORAGE_OTHER;
    VIRTIO_PCI_CLASS(klass)->realize = virtio_share_pci_realize;
}

static const TypeInfo virtio_share_info = {
    .name = TYPE_VIRTIO_SHARE,
    .parent = TYPE_VIRTIO_DEVICE,
    .instance_size = sizeof(VirtIOShare),
    .class_init = virtio_share_class_init,
};

static const VirtioPCIDeviceTypeInfo virtio_share_pci_info = {
    .base_name = TYPE_VIRTIO_SHARE_PCI,
    .non_transitional_name = "x-virtio-share-pci",
    .instance_size = sizeof(VirtIOSharePCI),
    .instance_init = virtio_share_pci_init,
    .class_init = virtio_share_pci_class_init,
};

static void virtio_share_register_types(void)
{
    type_register_static(&virtio_share_info);
    virtio_pci_types_register(&virtio_share_pci_info);
}

type_init(virtio_share_register_types)
