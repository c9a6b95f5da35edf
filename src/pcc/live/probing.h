// The two ends of a live probe.
#pragma once

#include "pcc/live/configuration.h"
#include "pcc/live/messages.h"
#include "pcc/live/network.h"
#include "pcc/notification_point.h"

namespace softdpa::pcc {

/// Takes a reaction point's probes to the card's notification point, or stamps them as a NIC does.
class ProbeSender final : public Responder {
 public:
  ProbeSender(const Configuration& configuration, card::Home& home, BoardContents& board)
      : configuration_(configuration), home_(home), board_(board) {}

  /// Call it when a notification point may have come or gone.
  void reconnect();
  std::optional<Response> answer(Probe probe, u8 format_slot) override;

 private:
  std::optional<Response> ask_program(const Probe& probe);

  const Configuration& configuration_;
  card::Home& home_;
  BoardContents& board_;
  Fd socket_;
  bool owed_reply_ = false;  ///< One was late. Until it comes, probes are lost.
};

/// Fills in the reply.
void answer_probe(NotificationPoint& point, const Configuration& configuration, ModelClock& clock,
                  ProbeMessage& message);

}  // namespace softdpa::pcc
