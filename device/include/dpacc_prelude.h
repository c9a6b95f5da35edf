/* Included ahead of every device source. */
#ifndef SOFTDPA_DPACC_PRELUDE_H_
#define SOFTDPA_DPACC_PRELUDE_H_

/* What __NV_DPA is compared with. Only the order means anything; it is inferred. */
#define __NV_DPA_CX7 1
#define __NV_DPA_BF3 2
#define __NV_DPA_CX8 3
#define __NV_DPA_CX9 4
#define __NV_DPA_CX10 5

/*
 * An annotation keeps its function through optimisation and linking, and marks it with protected
 * visibility. Programs put __dpa_global__ on types too, where all of that is silently ignored.
 */
/* clang-format off */
#define _DPACC_MARK(...)                                                         \
  _Pragma("clang diagnostic push")                                               \
  _Pragma("clang diagnostic ignored \"-Wignored-attributes\"")                   \
  __attribute__((__used__, __retain__, __gnu_inline__, __visibility__("protected"), __VA_ARGS__)) \
  _Pragma("clang diagnostic pop")
/* clang-format on */

/* A tag on __dpa_global__ lets dpacc check more. clang refuses it on an enum, so it is optional. */
#ifdef _DPACC_TAG_GLOBAL
#define __dpa_global__ _DPACC_MARK(__btf_decl_tag__("dpa_global"))
#define __dpa_rpc__ _DPACC_MARK(__btf_decl_tag__("dpa_rpc"), __btf_decl_tag__("dpa_types_tagged"))
#else
#define __dpa_global__ _DPACC_MARK()
#define __dpa_rpc__ _DPACC_MARK(__btf_decl_tag__("dpa_rpc"))
#endif

#endif /* SOFTDPA_DPACC_PRELUDE_H_ */
