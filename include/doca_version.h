/* The DOCA release whose interfaces softdpa implements. Library: doca-common. */
#ifndef DOCA_VERSION_H_
#define DOCA_VERSION_H_

#include <doca_compat.h>

#ifdef __cplusplus
extern "C" {
#endif

#define DOCA_VERSION_MAJOR 3
#define DOCA_VERSION_MINOR 5
#define DOCA_VERSION_PATCH 0
#define DOCA_VERSION_STRING "3.5.0"

/* The spellings of older releases. */
#define DOCA_VER_MAJOR DOCA_VERSION_MAJOR
#define DOCA_VER_MINOR DOCA_VERSION_MINOR
#define DOCA_VER_PATCH DOCA_VERSION_PATCH
#define DOCA_VER_STRING DOCA_VERSION_STRING

/* A number that orders releases, usable in #if. Its encoding is inferred. */
#define DOCA_VERSION_NUM(major, minor, patch) ((major) << 24 | (minor) << 16 | (patch))
#define DOCA_CURRENT_VERSION_NUM \
  DOCA_VERSION_NUM(DOCA_VERSION_MAJOR, DOCA_VERSION_MINOR, DOCA_VERSION_PATCH)

#define DOCA_VERSION_EQ_CURRENT(major, minor, patch) \
  (DOCA_VERSION_NUM(major, minor, patch) == DOCA_CURRENT_VERSION_NUM)
#define DOCA_VERSION_LTE_CURRENT(major, minor, patch) \
  (DOCA_VERSION_NUM(major, minor, patch) <= DOCA_CURRENT_VERSION_NUM)

/* The release that the program was compiled against. */
static inline const char* doca_version(void) {
  return DOCA_VERSION_STRING;
}

/* The release that it runs on. */
DOCA_STABLE const char* doca_version_runtime(void);

#ifdef __cplusplus
}
#endif

#endif /* DOCA_VERSION_H_ */
