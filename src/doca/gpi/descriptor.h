// A descriptor as a kernel has written it (doca_gpunetio_gpi_def.h). None of it is trusted, and a
// field that its operation does not use may hold anything.
#pragma once

#include <doca_gpunetio_gpi_def.h>

#include <array>
#include <string>

#include "base/types.h"

namespace softdpa::doca {

/// What a descriptor wants done to a counter when it ends.
struct GpiReport {
  u16 counter = 0;
  u8 flags = 0;

  bool has_counter() const { return flags != 0; }
};

struct GpiDescriptor {
  std::array<u64, DOCA_GPUNETIO_GPI_WQE_SEG_MAX> words;

  bool is_control() const { return (words[0] >> 16 & SOFTDPA_GPI_OP_CONTROL) != 0; }
  u8 op() const { return words[0] >> 16 & (SOFTDPA_GPI_OP_CONTROL - 1); }
  GpiReport report() const { return {counter(), static_cast<u8>(words[0] >> 24 & 7)}; }
  u16 counter() const { return words[0] >> 32; }
  u16 signal() const { return words[0] >> 48; }
  u32 endpoint() const { return static_cast<u32>(words[1]) >> 1; }
  u32 size() const { return words[1] >> 32; }
  u16 remote_bind() const { return words[2] >> 16; }
  u16 local_bind() const { return words[3] >> 16; }
  u64 addend() const { return halves(2); }
  u64 remote_offset() const { return words[4] >> 1; }
  u64 local_offset() const { return words[5] >> 1; }
  u64 data() const { return halves(6); }

  /// For reports and the trace.
  std::string describe() const;

 private:
  u64 halves(size_t low) const { return words[low] >> 32 | words[low + 1] >> 32 << 32; }
};

}  // namespace softdpa::doca
