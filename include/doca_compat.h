/* The marks that say how settled a DOCA function is. */
#ifndef DOCA_COMPAT_H_
#define DOCA_COMPAT_H_

#include <doca_build_config.h>

#define DOCA_STABLE __attribute__((visibility("default")))

/* Using one of these draws a deprecation warning, unless DOCA_ALLOW_EXPERIMENTAL_API is defined. */
#ifdef DOCA_ALLOW_EXPERIMENTAL_API
#define DOCA_EXPERIMENTAL DOCA_STABLE
#else
#define DOCA_EXPERIMENTAL \
  DOCA_STABLE __attribute__((deprecated("experimental: define DOCA_ALLOW_EXPERIMENTAL_API")))
#endif

/* Likewise, unless DOCA_ALLOW_DEPRECATED_API is defined. */
#ifdef DOCA_ALLOW_DEPRECATED_API
#define DOCA_DEPRECATED DOCA_STABLE
#else
#define DOCA_DEPRECATED \
  DOCA_STABLE __attribute__((deprecated("due for removal: define DOCA_ALLOW_DEPRECATED_API")))
#endif

#endif /* DOCA_COMPAT_H_ */
