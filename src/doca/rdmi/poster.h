#pragma once

#include "doca/rdmi/connection.h"

struct doca_rdmi_poster : softdpa::Handle<softdpa::doca::RdmiPoster> {};

namespace softdpa::doca {

class RdmiPoster final : public doca_rdmi_poster, public RdmiContext, public dpa::RdmiPosterCalls {
 public:
  explicit RdmiPoster(VerbsContext& verbs) : RdmiContext(RdmiPosterCalls::kind, verbs) {}

  void run_command(u32 op_type, std::span<const u8> command) const;
  VerbsQp& host_qp(RdmiConnection& connection);

  // Under the lock, while it runs.
  u64 device_qp(dpa::RdmiConnectionCalls& connection) override;
  Status post_entries(u64 address, u32 count, u32 key) override;
  u64 produced() const override { return running_->source->produced(); }

 private:
  Status on_start() override;
  void wind_down() override;
  /// Whether it drives the connection already. Fails if it may not.
  bool drives(const RdmiConnection& connection) const;
  void look(Survey& survey);

  u32 seen_empty_polls_ = 0;
  Watch watch_{[this](Survey& survey) { look(survey); }};
};

}  // namespace softdpa::doca
