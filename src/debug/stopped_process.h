#pragma once

#include "debug/controller.h"

namespace softdpa::debug {

/// A DPA process, as one session of gdb sees it.
class StoppedProcess final : public gdb::Target, Pinned {
 public:
  StoppedProcess(dpa::Process& process, Controller& controller)
      : process_(process), controller_(controller) {}

  /// Must come first after each event.
  gdb::Stop take_in(const Event& event);
  /// gdb has asked for that, and must be answered first.
  bool is_to_die() const { return is_to_die_; }

  std::span<const gdb::Thread> threads() override { return shown_; }
  void set_register(gdb::ThreadId thread, size_t number, u64 value) override;
  std::string read(u64 address, u64 size) override;
  void write(u64 address, std::string_view bytes) override;
  void set_point(const gdb::Point& point, bool inserted) override;
  std::string monitor(std::string_view command) override;
  void resume(std::span<const gdb::Action> actions) override;
  void interrupt() override { controller_.interrupt(); }
  void kill() override { is_to_die_ = true; }

 private:
  struct Known {
    gdb::ThreadId id = 0;
    std::shared_ptr<dpa::Activation> activation;  ///< Only while the process is stopped.
    std::weak_ptr<dpa::Activation> storage;       ///< Keeps another from getting its key.
  };

  void list();
  /// The key of a thread that gdb was shown.
  std::optional<ThreadKey> key_for(gdb::ThreadId id) const;
  std::string describe_address(std::string_view text) const;

  dpa::Process& process_;
  Controller& controller_;
  std::vector<gdb::Thread> shown_;
  std::map<ThreadKey, Known> known_;
  gdb::ThreadId last_id_ = 0;
  std::string finding_;
  bool is_to_die_ = false;
};

}  // namespace softdpa::debug
