#pragma once

#include <memory>
#include <optional>

#include "card/resources.h"
#include "card/tenancy.h"
#include "doca/device.h"
#include "dpa/app.h"
#include "dpa/arguments.h"
#include "dpa/calls.h"

namespace softdpa::doca {
class Dpa;
struct DpaResources;
}  // namespace softdpa::doca

struct doca_dpa : softdpa::Handle<softdpa::doca::Dpa> {};
struct doca_dpa_resources : softdpa::Handle<softdpa::doca::DpaResources> {};

namespace softdpa::doca {

struct DpaResources : doca_dpa_resources, card::Resources {
  explicit DpaResources(card::Resources parsed) : card::Resources(std::move(parsed)) {}
};

/// What a DPA context shares with its extensions and with the objects made on it. Programs destroy
/// these in any order, so it lives as long as any of them.
struct DpaCore : Pinned {
  explicit DpaCore(dpa::Machine& given_machine) : machine(given_machine) {}

  /// Fails with bad_state unless the context is started.
  const std::shared_ptr<dpa::Process>& started() const;
  /// Fails after a fatal error too.
  const std::shared_ptr<dpa::Process>& running() const;
  /// Fails with bad_state if the context was destroyed, or belongs to the parent of a fork.
  void require_alive() const;
  /// Fails as running() and App::find do.
  dpa::Job job_for(dpa::Role role, dpa::Stub function, dpa::Arguments arguments = {}) const;

  dpa::Machine& machine;
  std::optional<dpa::App> app;
  dpa::Output output;
  const DpaResources* validation = nullptr;
  std::unique_ptr<card::Tenancy> tenancy;  ///< Null unless it is started.
  std::shared_ptr<dpa::Process> process;   ///< Likewise.
  bool destroyed = false;
  std::atomic<bool> had_kernel = false;  ///< One was launched, or a thread was run.
  Users dependents;  ///< Threads, completions and extensions: they keep it from stopping.
  Users contexts;  ///< Extensions and other libraries' contexts: they keep it from being destroyed.
};

/// Makes an object known to device code, for as long as this exists and its process runs.
class DeviceHandle : Pinned {
 public:
  template <class T>
  DeviceHandle(const std::shared_ptr<dpa::Process>& process, std::shared_ptr<T> object)
      : process_(process), value_(process->objects().add(std::move(object))) {}
  ~DeviceHandle();

  u64 value() const { return value_; }
  bool belongs_to(const std::shared_ptr<dpa::Process>& process) const {
    return process_.lock() == process;
  }

 private:
  std::weak_ptr<dpa::Process> process_;
  u64 value_;
};

/// Base of the objects that are made on a DPA context.
class DpaObject {
 public:
  const std::shared_ptr<DpaCore>& core() const { return core_; }
  dpa::Extension extension() const { return extension_; }

 protected:
  explicit DpaObject(const Dpa& context);

 private:
  std::shared_ptr<DpaCore> core_;
  dpa::Extension extension_;
};

/// Deletes an object even if its context went first, but then fails with bad_state, as DOCA does.
template <class T>
void destroy_dpa_object(T& object) {
  const std::shared_ptr<DpaCore> core = object.core();
  if (!core->machine.inherited) delete &object;
  core->require_alive();
}

/// A DOCA DPA context: a DPA process, or an extension of one to another function of the card.
class Dpa : public doca_dpa {
 public:
  Dpa(dpa::Machine& machine, Device& device);
  /// The extension is started from the outset.
  Dpa(Dpa& base, Device& device);

  const std::shared_ptr<DpaCore>& core() const { return core_; }
  const std::shared_ptr<dpa::Process>& running() const { return core_->running(); }
  Device& device() const { return device_; }
  bool is_extension() const { return extends_.has_value(); }
  dpa::Extension extension() const { return is_extension() ? &device_.function() : nullptr; }

  /// The core, for a change that is only allowed before the start.
  DpaCore& configure();
  void set_log_level(int level);

  void start(card::Home& home);
  void stop();
  /// Stops it, whatever objects are left, and deletes it.
  void destroy();

  u64 device_handle();
  /// How many EUs its function's partition has: 0 if there is none.
  u32 available_eus(card::Home& home) const;

  bool has_crashed() const { return core_->process && core_->process->has_crashed(); }

  u64 call(dpa::Stub rpc, dpa::Arguments arguments) const;
  void launch(dpa::Launch request, u32 ranks, dpa::Stub kernel, dpa::Arguments arguments) const;

 private:
  struct Extension {
    Use keeps_base_started;
    Use keeps_base;
    explicit Extension(DpaCore& core)
        : keeps_base_started(core.dependents, "extended DPA context"),
          keeps_base(core.contexts, "extended DPA context") {}
  };

  void halt();

  const std::shared_ptr<DpaCore> core_;
  Device& device_;
  Use device_use_{device_.users(), "DPA context"};
  std::optional<Extension> extends_;
  std::optional<DeviceHandle> handle_;
};

/// Whether a DPA context can be made on this function, and not only extended to it.
inline bool offers_dpa(const card::Function& function) {
  return function.has_dpa && function.type == card::FunctionType::pf;
}

}  // namespace softdpa::doca
