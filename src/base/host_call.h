#pragma once

namespace softdpa {

/// A call from the user's program into one of our libraries. Objects keep the one that made them,
/// and a report turns it into a source line.
struct HostCall {
  const char* function = nullptr;  ///< Null outside any call, as on our own threads.
  const void* return_address = nullptr;
};

/// The innermost call that this thread is serving. Entry points set it; see runtime/guard.h.
HostCall& current_host_call();

}  // namespace softdpa
