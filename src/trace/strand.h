// The events of one host thread or one activation, which nest.
//
// A loop that polls would fill the ring in a moment. So a call from a place whose last call did
// nothing is held back, and if it does nothing too it is only counted, in one span of
// Kind::repeats. If something happens within it after all, it is recorded then, with the time at
// which it began.
#pragma once

#include "trace/recording.h"

namespace softdpa::trace {

/// One thread at a time may use it. It has no destructor, so it serves while its thread exits.
class Strand {
 public:
  struct Call {
    Kind kind = Kind::host_call;
    std::string_view name;  ///< It must last as long as the strand.
    u64 site = 0;
    u64 argument = 0;
  };

  /// That of the activation that this host thread runs, or else its own.
  static Strand& current();
  /// Null stands for the host thread's own. Gives the one before.
  static Strand* make_current(Strand* strand);

  /// Whether it has been started since the recording was.
  bool is_started() const { return ring_ == current_ring(); }
  void start(std::string_view track, u32 subject = 0);
  /// Says what innermost() gives outside any call.
  void stand_for(EventId event) { outermost_ = event; }

  void enter(const Call& call);
  /// A call that has `acted` is never just counted.
  void leave(bool acted = false, u64 result = 0);

  /// It gets the time and the track, and the strand's subject unless it has one.
  EventId record(std::string_view name, Event event);
  /// The call that it is in.
  EventId innermost();

 private:
  struct Frame {
    Call call;
    u64 time = 0;
    bool is_held = false;
    bool has_acted = false;
    EventId id = 0;
  };

  bool is_recent(const Call& call) const;
  /// Records the innermost call, if that was held back.
  void show();
  void end_repeats();
  EventId write(std::string_view name, Event event);

  RingWriter* ring_ = nullptr;
  NameId track_ = 0;
  u32 subject_ = 0;
  EventId outermost_ = 0;
  std::array<Frame, 8> frames_{};
  size_t depth_ = 0;              ///< Calls beyond the frames are not recorded.
  std::array<Call, 8> recent_{};  ///< The calls since anything happened.
  size_t recent_count_ = 0;
  std::string_view repeated_;  ///< The first call of the span of repeats, if one is open.
  u64 repeats_ = 0;
  u64 repeats_end_ = 0;
};

}  // namespace softdpa::trace
