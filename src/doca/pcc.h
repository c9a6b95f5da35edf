#pragma once

#include "card/resources.h"
#include "card/tenancy.h"
#include "doca/device.h"
#include "dpa/app.h"
#include "pcc/live/runner.h"

namespace softdpa::doca {
class Pcc;
struct PccResources;
}  // namespace softdpa::doca

struct doca_pcc : softdpa::Handle<softdpa::doca::Pcc> {};
struct doca_pcc_resources : softdpa::Handle<softdpa::doca::PccResources> {};

namespace softdpa::doca {

struct PccResources : doca_pcc_resources, card::Resources {
  explicit PccResources(card::Resources parsed) : card::Resources(std::move(parsed)) {}
};

/// Fails with not_supported, and the reason, unless the card lets the device take this role.
void require_pcc(pcc::Role role, const DeviceInfo& device, card::Home& home);

/// A PCC context in either role.
class Pcc : public doca_pcc {
 public:
  Pcc(const Environment& environment, card::Home& home, Device& device, pcc::Role role);
  ~Pcc();

  // These fail with bad_state once it is started.

  pcc::Configuration& configure();
  /// And with not_supported in the other role.
  pcc::Configuration& configure(pcc::Role role);
  void set_app(const void* descriptor);
  void set_threads(std::span<const u32> eus);
  void set_mailbox(u32 max_request, u32 max_response);
  void set_probe_format(u32 slot, pcc::ProbeFormat format);
  /// And with invalid_value if the slot has another format.
  pcc::ProbeSlot& probe(u32 slot, pcc::ProbeFormat format, std::optional<pcc::Role> role = {});
  void set_custom_header(u32 slot, u32 words);
  void set_real_time(bool on);
  void set_stamp_bits(u32 bits);

  pcc::Tracer& tracer() { return *tracer_; }
  /// `instruments` watch its handlers.
  void start(dpa::Instruments instruments);

  // These fail with bad_state unless it is started.

  void stop();
  void destroy();
  pcc::ProcessState state() const;
  /// For ever if `seconds` is negative.
  void wait(int seconds);
  void* mailbox_buffer(bool for_response);
  /// Gives the size of the response, and the handler's result.
  std::pair<u32, u32> send_mail(u32 size);
  void set_tracing(bool on);
  void set_debugging(bool on);
  void dump_debug();

 private:
  struct Mailbox {
    u32 max_request;
    u32 max_response;
    std::vector<u8> request;  ///< Neither is empty, so that both have an address.
    std::vector<u8> response;
  };

  pcc::Runner& running() const;
  Mailbox& mailbox();

  const Environment& environment_;
  card::Home& home_;
  Device& device_;
  const Use use_;
  const pid_t process_;
  pcc::Configuration configuration_;
  std::optional<dpa::App> app_;
  std::optional<Mailbox> mailbox_;
  std::atomic<bool> wait_expired_ = false;
  std::atomic<bool> debugging_ = false;
  std::unique_ptr<pcc::Tracer> tracer_ = std::make_unique<pcc::Tracer>();
  std::unique_ptr<card::Tenancy> tenancy_;
  std::unique_ptr<pcc::Runner> runner_;
};

/// Fails with invalid_value unless they are distinct EUs that PCC may use.
void check_pcc_eus(std::span<const u32> eus);

}  // namespace softdpa::doca
