// A program that drives a send queue itself rings by storing to a register of the card, which no
// library can intercept. But first it must store the same number to the queue's doorbell record,
// and so a thread watches those: eagerly while there is work, and less and less often without.
#pragma once

#include <condition_variable>
#include <map>
#include <mutex>
#include <thread>

#include "doca/verbs/rings.h"

namespace softdpa::doca {

class DoorbellWatcher : Pinned {
 public:
  ~DoorbellWatcher();

  /// The count of blocks starts from 0. Once forget() has returned, `rings` is left alone.
  void watch(QpRings& rings);
  void forget(QpRings& rings);

 private:
  void run();
  bool look();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::map<QpRings*, u16> rung_;
  bool ending_ = false;
  std::thread thread_;
};

}  // namespace softdpa::doca
