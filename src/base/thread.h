#pragma once

#include <functional>
#include <thread>

namespace softdpa {

/// Starts a thread of ours inside the user's process. It blocks asynchronous signals, so those
/// reach the application's threads as they would without us. `name` has at most 15 characters.
std::thread start_service_thread(const char* name, std::function<void()> body);

/// How many CPUs this thread may run on.
size_t usable_cpus();

}  // namespace softdpa
