/*
 * What `struct doca_dpa_app *NAME` points to. dpacc writes it into the host archive and the runtime
 * reads it; programs need not include this file. Apart from the packers it is only data.
 *
 * A stored format: fields are only ever appended, and `version` counts the additions. The same
 * descriptor serves every kind of app, since the API that receives it decides how to run it.
 */
#ifndef SOFTDPA_APP_H_
#define SOFTDPA_APP_H_

#include <stdarg.h>
#include <stdint.h>

#define SOFTDPA_APP_MAGIC UINT64_C(0x7070615f61706473) /* "sdpa_app" */
#define SOFTDPA_APP_VERSION 2

/* From version 2 on, this many bytes follow the image, for `softdpa sign` to fill. */
#define SOFTDPA_SIGNATURE_BYTES 8192

/* The alignment of an argument block, and its largest size. */
#define SOFTDPA_ARGUMENT_ALIGNMENT 16
#define SOFTDPA_MAX_ARGUMENT_BYTES 4096

/* One function marked __dpa_rpc__ or __dpa_global__. */
struct softdpa_app_function {
  const char* name;
  /* The host's symbol of that name. Apps that define the same name share one stub. */
  void (*stub)(void);
  /*
   * Takes exactly the function's parameters from `arguments`, so that whatever follows them can
   * still be read, and writes the block that the device thunk unpacks. The image gives its size.
   */
  void (*pack)(void* block, va_list* arguments);
};

struct softdpa_app {
  uint64_t magic;
  uint32_t version;
  uint32_t function_count;
  const char* name;
  const char* image; /* The program image: docs/dpacc.md */
  uint64_t image_size;
  const struct softdpa_app_function* functions; /* In the order of the image's functions. */
};

/* In libflexio and libdoca_common, which find and list apps by name. If either is linked, each app
 * calls this as it is loaded, and again as it is unloaded. */
#ifdef __cplusplus
extern "C"
#endif
    void
    softdpa_app_announce(struct softdpa_app* app, int loaded);

#endif /* SOFTDPA_APP_H_ */
