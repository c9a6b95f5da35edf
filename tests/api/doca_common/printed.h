#pragma once

#include <gmock/gmock.h>

#include "base/subprocess.h"

namespace softdpa::test {

/// What `body` prints.
template <class Body>
Outcome printed_by(Body&& body) {
  testing::internal::CaptureStdout();
  testing::internal::CaptureStderr();
  body();
  return {.out = testing::internal::GetCapturedStdout(),
          .err = testing::internal::GetCapturedStderr()};
}

}  // namespace softdpa::test
