/* Which side of the card a program is built for. Every DOCA header includes this one. */
#ifndef DOCA_BUILD_CONFIG_H_
#define DOCA_BUILD_CONFIG_H_

/* `softdpa shell --set side=dpu` puts a header of this name on the compiler's search path. */
#if defined(__has_include) && !defined(DOCA_ARCH_HOST) && !defined(DOCA_ARCH_DPU)
#if __has_include(<softdpa_side_dpu.h>)
#include <softdpa_side_dpu.h>
#endif
#endif

#if !defined(DOCA_ARCH_HOST) && !defined(DOCA_ARCH_DPU)
#define DOCA_ARCH_HOST 1
#endif

#endif /* DOCA_BUILD_CONFIG_H_ */
