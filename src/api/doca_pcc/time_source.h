#pragma once

#include <doca_pcc.h>

#include <cstring>

#include "base/status.h"

/// C lets the caller pass any number.
inline bool is_real_time(const doca_pcc_np_ts_source_t& source) {
  unsigned value = 0;
  std::memcpy(&value, &source, sizeof value);
  if (value > DOCA_PCC_NP_TS_SOURCE_REAL_TIME)
    softdpa::fail(softdpa::Status::invalid_value, "there is no source of time {}", value);
  return value == DOCA_PCC_NP_TS_SOURCE_REAL_TIME;
}
