#pragma once

#include "base/watch.h"
#include "doca/rdmi/context.h"
#include "doca/rdmi/lent_sends.h"
#include "doca/rdmi/window.h"

struct doca_rdmi_connection : softdpa::Handle<softdpa::doca::RdmiConnection> {};

namespace softdpa::doca {

class RdmiConnection final : public doca_rdmi_connection,
                             public RdmiContext,
                             public dpa::RdmiConnectionCalls {
 public:
  RdmiConnection(VerbsContext& verbs, Representor* representor);
  ~RdmiConnection() override;

  void set_domain(VerbsPd& pd) override;
  void set_window(Range buffer);
  void set_sizes(u32 send_depth, u32 slot_size);
  void run_command(u32 op_type, std::span<const u8> command);
  void ack(u32 count);
  /// Fails with bad_state unless it is running.
  Range window() const;

  // Under the lock.
  const std::shared_ptr<CommandedQp>& qp() const { return qp_; }
  softdpa_rdmi_info info() const override;
  u64 claim_receive() override { return window_->claim(); }
  LentSends sends;

 private:
  Status on_start() override;
  void wind_down() override;
  void look(Survey& survey) const;
  void look_at_held_sends(Survey& survey) const;
  void look_at_window(Survey& survey, const softdpa_rdmi_info& now) const;

  std::optional<Use> representor_use_;
  const std::shared_ptr<CommandedQp> qp_;
  Range buffer_;
  u32 slot_size_ = 4 * KiB;
  std::optional<ReceiveWindow> window_;  ///< While it runs.
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::doca
