#pragma once

#include "pcc/slots.h"

namespace softdpa::pcc {

struct ReactionOptions {
  u32 threads = 1;              ///< Events get ranks from 0 to one less, in turn.
  u32 custom_header_words = 0;  ///< That a flow may set.
};

/// One NIC's instance of a congestion-control program. Not safe from two threads at once.
class ReactionPoint final : public Guest {
 public:
  /// Loads the program and initialises it. Fails with invalid_value if it is no reaction point, and
  /// with driver, after a finding, if it crashes.
  ReactionPoint(dpa::Machine& machine, const isa::Image& image, Surroundings& surroundings,
                ReactionOptions options = {});

  /// False for the types that the program discards. Such an event must not be handed to it.
  bool wants(EventType type) const { return (discarded_ >> static_cast<int>(type) & 1) == 0; }

  /// Runs the algorithm. Nothing if it has crashed.
  std::optional<Verdict> handle(FlowContext& flow, const Event& event);

  Slots& slots() { return slots_; }
  const Slots& slots() const { return slots_; }

  enum class Change { done, not_stored, no_such_parameter, read_only, out_of_range, refused };
  /// Offers values to the program, as PPCC does. A program that accepts them and does not store
  /// them gives not_stored; a caller that wants them in force anyway writes Slot::parameters.
  Change set_parameters(u32 port, u32 slot, u32 first, std::span<const u32> values);
  /// Raises pcc-param-ignored about such a change, once.
  void report_unstored(u32 slot, u32 id);

  /// Whether the program can pass events on to the built-in algorithm.
  bool has_default_algorithm() const;

 private:
  static Service find_service(std::string_view name);
  bool set_custom_header();
  void report_rate(u32 rate, const Event& event);
  void explain(Finding& finding, u64 address) const override;

  const ReactionOptions options_;
  const Handler algorithm_;
  Slots slots_;
  // A block each, so that the program cannot run from one into another.
  dpa::LibraryBlock context_;
  dpa::LibraryBlock event_;
  dpa::LibraryBlock attributes_;
  dpa::LibraryBlock results_;
  FlowContext* flow_ = nullptr;  ///< While its event is handled.
  u32 discarded_ = 0;
  bool rate_reported_ = false;
};

}  // namespace softdpa::pcc
