#ifndef SOFTDPA_DEVICE_LIBC_H_
#define SOFTDPA_DEVICE_LIBC_H_

/* Programs often bring their own memcpy or strlen, which then replaces ours. */
#define REPLACEABLE __attribute__((weak))

#endif /* SOFTDPA_DEVICE_LIBC_H_ */
