#include "runtime/nic.h"

#include <pthread.h>
#include <unistd.h>

#include <cstdio>

#include "pcc/live/pacer.h"
#include "runtime/card.h"
#include "runtime/environment.h"

namespace softdpa::runtime {
namespace {

std::mutex nic_mutex;
std::atomic<nic::Nic*> current_nic = nullptr;

/// Links never cross from one user to another, which is easy to trip over with sudo.
void explain_sudo() {
  const char* const caller = std::getenv("SUDO_UID");
  if (caller == nullptr || caller == std::to_string(geteuid())) return;
  std::fputs(
      "softdpa: under sudo this program sees another card than your own programs do, and cannot "
      "connect to them; softdpa needs no root, so run all of them without sudo\n",
      stderr);
}

void leave_network() {
  if (nic::Nic* const nic = current_nic) nic->leave_network();
}

void hold_nic() {
  nic_mutex.lock();
  if (nic::Nic* const nic = current_nic) nic->before_fork();
}

template <bool in_child>
void release_nic() {
  if (nic::Nic* const nic = current_nic) nic->after_fork(in_child);
  if (in_child) current_nic = nullptr;  // The old one stays, for the objects that point to it.
  nic_mutex.unlock();
}

void say_goodbye_to_peers() {
  try {
    if (nic::Nic* const nic = current_nic) nic->say_goodbye();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): they will think that we died
  }
}

}  // namespace

nic::Nic& nic() {
  if (nic::Nic* const existing = current_nic) return *existing;
  [[maybe_unused]] static const int registered =
      pthread_atfork(hold_nic, release_nic<false>, release_nic<true>);
  [[maybe_unused]] static const int at_exit = std::atexit(say_goodbye_to_peers);
  const std::lock_guard lock(nic_mutex);
  if (current_nic == nullptr) {
    nic::NicOptions options;
    // Keys that a network can reach are never guessable.
    if (environment().director != nullptr && !card().network())
      options.seed = environment().settings.seed;
    current_nic = new nic::Nic(environment(), card(), home(), options);
    if (card().network()) std::atexit(leave_network);
    explain_sudo();
    // Pacing goes by the host's time, which a seeded run does not follow.
    if (environment().director == nullptr)
      current_nic.load()->set_pacer(new pcc::CardPacer(environment().log, card(), home()));
  }
  return *current_nic;
}

}  // namespace softdpa::runtime
