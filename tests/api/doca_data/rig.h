// What the tests of the host's data paths share.
#pragma once

#include <doca_buf_inventory.h>
#include <doca_dma.h>
#include <doca_mmap.h>
#include <doca_pe.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <functional>
#include <string>
#include <vector>

namespace softdpa::test {

inline void ok(doca_error_t code, const char* file = __builtin_FILE(),
               int line = __builtin_LINE()) {
  if (code != DOCA_SUCCESS) ADD_FAILURE_AT(file, line) << doca_error_get_name(code);
}

inline std::string stderr_of(const std::function<void()>& body) {
  testing::internal::CaptureStderr();
  body();
  return testing::internal::GetCapturedStderr();
}

/// A device, a progress engine, and a started map of `memory` with an inventory.
struct Rig {
  explicit Rig(uint32_t permissions = DOCA_ACCESS_FLAG_PCI_READ_WRITE, uint32_t index = 0) {
    doca_devinfo** list = nullptr;
    uint32_t count = 0;
    ok(doca_devinfo_create_list(&list, &count));
    ok(doca_dev_open(list[index], &device));
    ok(doca_devinfo_destroy_list(list));
    ok(doca_pe_create(&engine));
    ok(doca_mmap_create(&map));
    ok(doca_mmap_add_dev(map, device));
    ok(doca_mmap_set_permissions(map, permissions));
    ok(doca_mmap_set_memrange(map, memory.data(), memory.size()));
    ok(doca_mmap_start(map));
    ok(doca_buf_inventory_create(1024, &inventory));
    ok(doca_buf_inventory_start(inventory));
  }

  ~Rig() {
    for (doca_buf* buffer : lists) ok(doca_buf_dec_refcount(buffer, nullptr));
    for (doca_mmap* imported : imports) ok(doca_mmap_destroy(imported));
    ok(doca_buf_inventory_destroy(inventory));
    ok(doca_mmap_destroy(map));
    ok(doca_pe_destroy(engine));
    ok(doca_dev_close(device));
  }

  /// A list over consecutive pieces of a map, full or empty.
  doca_buf* list(doca_mmap* in, size_t offset, const std::vector<size_t>& sizes, bool full) {
    void* start = nullptr;
    size_t length = 0;
    ok(doca_mmap_get_memrange(in, &start, &length));
    doca_buf* first = nullptr;
    for (const size_t size : sizes) {
      char* const at = static_cast<char*>(start) + offset;
      doca_buf* buffer = nullptr;
      ok(doca_buf_inventory_buf_get_by_args(inventory, in, at, size, at, full ? size : 0, &buffer));
      if (first != nullptr) ok(doca_buf_chain_list(first, buffer));
      if (first == nullptr) first = buffer;
      offset += size;
    }
    return lists.emplace_back(first);
  }

  std::string export_map() const {
    const void* bytes = nullptr;
    size_t size = 0;
    ok(doca_mmap_export_pci(map, device, &bytes, &size));
    return {static_cast<const char*>(bytes), size};
  }

  doca_mmap* import_map(const std::string& descriptor) {
    doca_mmap* imported = nullptr;
    ok(doca_mmap_create_from_export(nullptr, descriptor.data(), descriptor.size(), device,
                                    &imported));
    return imports.emplace_back(imported);
  }

  /// Sleeps on the engine's descriptor, so a lost wake-up fails the test.
  void run_until(const std::function<bool()>& done) const {
    pollfd wanted{.events = POLLIN};
    ok(doca_pe_get_notification_handle(engine, &wanted.fd));
    while (!done()) {
      if (doca_pe_progress(engine) != 0) continue;
      ok(doca_pe_request_notification(engine));
      ASSERT_EQ(poll(&wanted, 1, 60'000), 1);
      ok(doca_pe_clear_notification(engine, wanted.fd));
    }
  }

  void await_state(doca_ctx* context, doca_ctx_states wanted) const {
    run_until([&] {
      doca_ctx_states state{};
      ok(doca_ctx_get_state(context, &state));
      return state == wanted;
    });
  }

  void stop(doca_ctx* context) const {
    doca_ctx_stop(context);
    await_state(context, DOCA_CTX_STATE_IDLE);
  }

  std::string memory = std::string(256 * 1024, '.');
  doca_dev* device = nullptr;
  doca_pe* engine = nullptr;
  doca_mmap* map = nullptr;
  doca_buf_inventory* inventory = nullptr;
  std::vector<doca_buf*> lists;
  std::vector<doca_mmap*> imports;
};

/// Another process, on the card's Arm side, which lives until it is killed. Make it before any call
/// of the libraries.
class ArmProcess {
 public:
  /// Hands one message to the test.
  using Tell = std::function<void(const std::string&)>;

  explicit ArmProcess(const std::function<void(const Tell&)>& body) {
    EXPECT_EQ(pipe(pipe_.data()), 0);
    pid_ = fork();
    if (pid_ == 0) {
      alarm(120);
      setenv("SOFTDPA_SIDE", "dpu", 1);
      body([&](const std::string& text) {
        EXPECT_GT(write(pipe_[1], text.data(), text.size()), 0);
      });
      _exit(1);
    }
    close(pipe_[1]);
  }
  ~ArmProcess() {
    kill();
    close(pipe_[0]);
  }

  std::string hear() const {
    std::string text(256, '\0');
    text.resize(std::max<ssize_t>(read(pipe_[0], text.data(), text.size()), 0));
    return text;
  }

  /// Waits until it has stopped itself, and lets it go on.
  void resume() const {
    waitpid(pid_, nullptr, WUNTRACED);
    ::kill(pid_, SIGCONT);
  }

  void kill() {
    if (pid_ <= 0) return;
    ::kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
    pid_ = 0;
  }

 private:
  std::array<int, 2> pipe_{};
  pid_t pid_ = 0;
};

using Results = std::vector<doca_error_t>;

/// A callback for any task: it adds the status to the Results that the context's data points to.
template <class T, doca_task* (*as_task)(T*)>
void record_and_free(T* task, doca_data /*task_data*/, doca_data results) {
  static_cast<Results*>(results.ptr)->push_back(doca_task_get_status(as_task(task)));
  doca_task_free(as_task(task));
}

}  // namespace softdpa::test
