// What a seeded run, a traced one, one with injected faults and one as an older SDK do at each end
// of a library call.
#pragma once

#include <atomic>

#include "base/host_call.h"

namespace softdpa {

class CallFaults;
class Director;
struct Settings;

namespace runtime {

/// Whether to call the two below. Other runs pay only for this test.
extern std::atomic<bool> calls_are_hooked;

/// May fail the call. Returns whether to call leave_call().
bool enter_call(const HostCall& call);
void leave_call() noexcept;

/// `director` may be null. All are kept for good.
void hook_calls(Director* director, CallFaults& faults, const Settings& settings);
/// Says that the host may go on to sleep on a descriptor of ours.
void expect_host_to_sleep();

}  // namespace runtime
}  // namespace softdpa
