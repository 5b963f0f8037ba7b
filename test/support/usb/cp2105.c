// A CP2105 at the level of usbdevfs, under umockdev, so that the real usb package can drive it.
// usage: cp2105 TERMINAL [busy]. Bulk data goes to and from that terminal. It prints umockdev's folder, then each control request.
#include <errno.h>
#include <fcntl.h>
#include <linux/usbdevice_fs.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <umockdev.h>
#include <unistd.h>

#define DESCRIPTORS \
  "1201000200000040C41070EA000101020501" "090237000201008032" \
  "0904000002FF000003" "07058102400000" "07050102400000" \
  "0904010002FF000004" "07058202200000" "07050202200000"

static const char device[] =
    "P: /devices/usb1/1-1\nN: bus/usb/001/002=" DESCRIPTORS "\n"
    "E: SUBSYSTEM=usb\nE: DEVTYPE=usb_device\nE: DEVNAME=/dev/bus/usb/001/002\nE: BUSNUM=001\nE: DEVNUM=002\n"
    "A: busnum=1\\n\nA: devnum=2\\n\nA: speed=12\\n\nA: bConfigurationValue=1\\n\nA: dev=189:1\\n\n"
    "A: bcdDevice=0100\\n\nA: version= 2.00\\n\nA: devpath=1\\n\n"
    "A: bDeviceClass=00\\n\nA: bDeviceSubClass=00\\n\nA: bDeviceProtocol=00\\n\n"
    "A: idVendor=10c4\\n\nA: idProduct=ea70\\n\nA: serial=00A1B2C3\\n\nH: descriptors=" DESCRIPTORS "\n";

static int terminal, is_busy;
static GQueue reading = G_QUEUE_INIT, finished = G_QUEUE_INIT;

static struct usbdevfs_urb *urb_of(UMockdevIoctlData *data) { return (struct usbdevfs_urb *)data->data; }

static guint8 *buffer_of(UMockdevIoctlData *urb) { return ((UMockdevIoctlData *)g_object_get_data(G_OBJECT(urb), "buffer"))->data; }

static void submit(UMockdevIoctlData *argument) {
  UMockdevIoctlData *data = umockdev_ioctl_data_resolve(argument, 0, sizeof(struct usbdevfs_urb), NULL);
  struct usbdevfs_urb *urb = urb_of(data);
  UMockdevIoctlData *buffer = umockdev_ioctl_data_resolve(data, offsetof(struct usbdevfs_urb, buffer), urb->buffer_length, NULL);
  g_object_set_data_full(G_OBJECT(data), "buffer", buffer, g_object_unref);
  urb->status = 0;
  if (urb->type == USBDEVFS_URB_TYPE_CONTROL && buffer->data[0] & 0x80) {
    // The only thing that is ever read is the name of an interface.
    memcpy(buffer->data + 8, "\4\3A", urb->actual_length = 4);
  } else if (urb->type == USBDEVFS_URB_TYPE_CONTROL) {
    for (int at = 0; at < urb->buffer_length; at++) printf("%02x", buffer->data[at]);
    printf("\n");
    urb->actual_length = urb->buffer_length - 8;
  } else if (urb->endpoint & 0x80) return g_queue_push_tail(&reading, data);
  else urb->actual_length = write(terminal, buffer->data, urb->buffer_length);
  g_queue_push_tail(&finished, data);
}

static int reap(UMockdevIoctlData *argument) {
  UMockdevIoctlData *first = g_queue_peek_head(&reading);
  ssize_t size = first ? read(terminal, buffer_of(first), urb_of(first)->buffer_length) : 0;
  if (size > 0) {
    urb_of(first)->actual_length = size;
    g_queue_push_tail(&finished, g_queue_pop_head(&reading));
  }
  if (g_queue_is_empty(&finished)) {
    // The caller asks again at once, since the device always polls as ready.
    usleep(100);
    return EAGAIN;
  }
  g_autoptr(UMockdevIoctlData) urb = g_queue_pop_head(&finished);
  g_autoptr(UMockdevIoctlData) pointer = umockdev_ioctl_data_resolve(argument, 0, sizeof(void *), NULL);
  umockdev_ioctl_data_set_ptr(pointer, 0, urb);
  return 0;
}

static int discard(UMockdevIoctlData *argument) {
  for (GList *each = reading.head; each; each = each->next) {
    UMockdevIoctlData *urb = each->data;
    if (urb->client_addr != *(gulong *)argument->data) continue;
    urb_of(urb)->status = -ENOENT;
    g_queue_remove(&reading, urb);
    g_queue_push_tail(&finished, urb);
    return 0;
  }
  return EINVAL;
}

static gboolean handle(UMockdevIoctlBase *base, UMockdevIoctlClient *client) {
  UMockdevIoctlData *argument = umockdev_ioctl_client_get_arg(client);
  int error = 0;
  switch (umockdev_ioctl_client_get_request(client)) {
    case USBDEVFS_SUBMITURB: submit(argument); break;
    case USBDEVFS_REAPURBNDELAY: error = reap(argument); break;
    case USBDEVFS_DISCARDURB: error = discard(argument); break;
    case USBDEVFS_CLAIMINTERFACE: error = is_busy ? EBUSY : 0; break;
    case USBDEVFS_IOCTL: puts("driver"); break;
    case USBDEVFS_RELEASEINTERFACE: break;
    default: error = ENOTTY;
  }
  umockdev_ioctl_client_complete(client, error ? -1 : 0, error);
  return TRUE;
}

int main(int count, char **arguments) {
  setlinebuf(stdout);
  is_busy = count > 2;
  terminal = open(arguments[1], O_RDWR | O_NOCTTY | O_NONBLOCK);
  UMockdevTestbed *bed = umockdev_testbed_new();
  UMockdevIoctlBase *handler = umockdev_ioctl_base_new();
  g_signal_connect(handler, "handle-ioctl", G_CALLBACK(handle), NULL);
  if (terminal < 0 || !umockdev_testbed_add_from_string(bed, device, NULL)) return 1;
  if (!umockdev_testbed_attach_ioctl(bed, "/dev/bus/usb/001/002", handler, NULL)) return 1;
  printf("%s\n", umockdev_testbed_get_root_dir(bed));
  getchar();
  g_object_unref(bed);
  return 0;
}
