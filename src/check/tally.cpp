#include "check/tally.h"

#include <sys/random.h>
#include <sys/shm.h>

#include <atomic>
#include <cerrno>
#include <climits>

#include "base/status.h"
#include "base/text.h"

namespace softdpa::check {

struct Tally::Shared {
  static constexpr u64 current_version = 3;

  /// Whoever sets the hash writes the name, and then its length.
  struct Figure {
    std::atomic<u64> hash;
    std::atomic<u64> total;
    std::atomic<u8> length;
    std::array<char, 110> name;
  };

  u64 version = current_version;
  u64 token = 0;  ///< Random, and part of the address: segment numbers are used again.
  std::optional<Nanoseconds> deadline;
  std::array<std::atomic<u64>, 3> counts{};
  std::atomic<u64> explained = 0;
  std::array<Figure, 64> figures{};
  std::atomic<i64> postponement = 0;
};

namespace {

void* attach_segment(int id) {
  void* const memory = shmat(id, nullptr, 0);
  return reinterpret_cast<intptr_t>(memory) == -1 ? nullptr : memory;
}

}  // namespace

std::unique_ptr<Tally> Tally::create(std::optional<Nanoseconds> deadline) {
  u64 token = 0;
  if (getrandom(&token, sizeof token, 0) < 0) fail_errno("getrandom");
  const int id = shmget(IPC_PRIVATE, sizeof(Shared), 0600);
  if (id < 0) fail_errno("cannot make shared memory to count findings in");
  void* const memory = attach_segment(id);
  shmctl(id, IPC_RMID, nullptr);
  if (memory == nullptr) fail_errno("cannot attach shared memory to count findings in");
  return std::unique_ptr<Tally>(
      new Tally(id, new (memory) Shared{.token = token, .deadline = deadline}));
}

std::unique_ptr<Tally> Tally::inherit() {
  const char* const text = std::getenv(variable);
  const std::vector<std::string_view> parts = split(text == nullptr ? "" : text, ":");
  const std::optional<u64> id = parts.size() == 2 ? parse_size(parts[0]) : std::nullopt;
  if (!id || *id > INT_MAX) return nullptr;
  void* const memory = attach_segment(static_cast<int>(*id));
  if (memory == nullptr && errno == EACCES) {
    fmt::print(stderr, "softdpa: this run is another user's, and cannot count our findings\n");
  }
  if (memory == nullptr) return nullptr;
  std::unique_ptr<Tally> tally(new Tally(static_cast<int>(*id), static_cast<Shared*>(memory)));
  if (tally->shared_->version != Shared::current_version || tally->address() != text)
    return nullptr;
  return tally;
}

Tally::~Tally() {
  shmdt(shared_);
}

std::string Tally::address() const {
  return fmt::format("{}:{:x}", id_, shared_->token);
}

void Tally::add(Level level, u64 count) {
  shared_->counts[static_cast<size_t>(level)] += count;
}

u64 Tally::count(Level level) const {
  return shared_->counts[static_cast<size_t>(level)];
}

void Tally::add_to_figure(std::string_view name, u64 amount) {
  const u64 hash = std::hash<std::string_view>()(name) | 1;
  for (Shared::Figure& figure : shared_->figures) {
    u64 found = figure.hash;
    if (found == 0 && figure.hash.compare_exchange_strong(found, hash)) {
      figure.length = name.copy(figure.name.data(), figure.name.size());
    } else if (found != hash) {
      continue;
    }
    figure.total += amount;
    return;
  }
}

Tally::Figures Tally::figures() const {
  Figures all;
  for (const Shared::Figure& figure : shared_->figures) {
    const size_t length = std::min<size_t>(figure.length, figure.name.size());
    if (length != 0) all[std::string(figure.name.data(), length)] += figure.total;
  }
  return all;
}

std::string to_text(const Tally::Figures& figures) {
  std::string text;
  for (const auto& [name, total] : figures) {
    if (total != 0) text += fmt::format("softdpa: summary: {}: {}\n", printable(name), total);
  }
  return text;
}

std::optional<Nanoseconds> Tally::deadline() const {
  if (!shared_->deadline) return std::nullopt;
  return *shared_->deadline + Nanoseconds(shared_->postponement);
}

void Tally::postpone_deadline(Nanoseconds time) {
  shared_->postponement += time.count();
}

void Tally::mark_explained() {
  ++shared_->explained;
}

bool Tally::all_explained() const {
  shmid_ds status{};
  return shmctl(id_, IPC_STAT, &status) != 0 || shared_->explained + 1 >= status.shm_nattch;
}

}  // namespace softdpa::check
