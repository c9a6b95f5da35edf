#include "dpa/races.h"

#include <softdpa/app.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "dpa/activation.h"
#include "dpa/diagnosis.h"

namespace softdpa::dpa {
namespace {

constexpr u64 word_size = sizeof(u64);
constexpr size_t accesses_per_word = 4;
/// Past this many, which take about 200 MB, the history of all but the flags is dropped.
constexpr size_t most_words = MiB;

/// A stack, and the arguments above it.
constexpr u64 private_bytes = isa::stack_bytes + SOFTDPA_MAX_ARGUMENT_BYTES;

/// `fence r, w`, with which a reader hands a buffer back.
constexpr i32 reads_before_writes = 0x21;

}  // namespace

/// The ranks of a launch. The outside learns of their ends only when all have ended.
struct RaceDetector::Team {
  u32 unfinished;
  VectorClock ends;
  std::vector<u32> strands;
};

struct RaceDetector::Strand {
  u32 id;
  std::shared_ptr<const std::string> name;
  std::shared_ptr<Team> team;
  VectorClock clock;
  SharedClock last_acquired;
  SharedClock fenced;          ///< The clock at its last fence.
  bool next_is_flag = false;   ///< It has stored nothing since.
  u64 flag_pc = 0;             ///< A loop may set many flags after one fence.
  bool has_called = false;     ///< The last instruction was a call that orders.
  std::vector<u64> stored_to;  ///< The words of the instruction that is being executed.
};

void RaceDetector::join(VectorClock& into, const VectorClock& other) {
  into.resize(std::max(into.size(), other.size()));
  for (size_t index = 0; index < other.size(); ++index)
    into[index] = std::max(into[index], other[index]);
}

RaceDetector::SharedClock RaceDetector::joined(const SharedClock& a, const SharedClock& b) {
  if (!a || !b || a == b) return a ? a : b;
  VectorClock both = *a;
  join(both, *b);
  return both == *b ? b : std::make_shared<VectorClock>(std::move(both));
}

void RaceDetector::acquire(Strand& strand, const SharedClock& clock) {
  if (!clock || clock == strand.last_acquired) return;
  join(strand.clock, *clock);
  strand.last_acquired = clock;
}

RaceDetector::SharedClock RaceDetector::release(Strand& strand) {
  SharedClock before = std::make_shared<VectorClock>(strand.clock);
  ++strand.clock[strand.id];
  return before;
}

std::shared_ptr<RaceDetector::Strand> RaceDetector::begin(const Job& job, std::string name) {
  const std::lock_guard lock(mutex_);
  if (spare_strands_.empty()) spare_strands_.push_back(strands_++);
  const u32 id = spare_strands_.back();
  spare_strands_.pop_back();

  std::shared_ptr<Team> team;
  if (job.rank != 0) team = gathering_[job.arguments.get()];
  if (!team) team = std::make_shared<Team>(Team{job.role == Role::launched ? job.ranks : 1});
  team->strands.push_back(id);
  if (team->strands.size() < job.ranks && job.role == Role::launched) {
    gathering_[job.arguments.get()] = team;
  } else if (job.rank != 0) {
    gathering_.erase(job.arguments.get());
  }

  auto strand = std::make_shared<Strand>(
      Strand{id, std::make_shared<std::string>(std::move(name)), team, *outside_});
  strand->clock.resize(strands_);
  ++strand->clock[id];
  return strand;
}

void RaceDetector::end(Strand& strand) {
  const std::lock_guard lock(mutex_);
  Team& team = *strand.team;
  join(team.ends, strand.clock);
  if (--team.unfinished != 0) return;
  outside_ = joined(outside_, std::make_shared<VectorClock>(std::move(team.ends)));
  spare_strands_.insert(spare_strands_.end(), team.strands.begin(), team.strands.end());
}

std::optional<Finding> RaceDetector::observe(Strand& strand, const engine::Hart& hart) {
  const Program& program = process_.program();
  const isa::Instruction& instruction = program.engine().code().at(hart.pc);
  const isa::InstructionInfo& info = instruction.info();
  const u64 address = hart.x[instruction.rs1] + instruction.imm;
  const bool calls =
      instruction.opcode == isa::Opcode::ecall && program.effects().at(hart.pc).may_order;
  const bool shares = info.accesses_memory() && address - hart.stack_low >= private_bytes &&
                      process_.memory().allows(address, info.size, engine::Access::write);
  if (!calls && !shares && !strand.has_called && info.kind != isa::Kind::fence) return std::nullopt;

  const std::lock_guard lock(mutex_);
  if (std::exchange(strand.has_called, calls)) acquire(strand, outside_);
  if (calls) outside_ = joined(outside_, release(strand));
  if (info.kind == isa::Kind::fence) fence(strand, instruction.imm);
  if (!shares) return std::nullopt;

  if (info.kind == isa::Kind::store && std::exchange(strand.next_is_flag, false))
    strand.flag_pc = hart.pc;
  std::optional<Finding> found;
  u32 bytes = ((1U << info.size) - 1) << address % word_size;
  for (u64 word = align_down(address, word_size); bytes != 0; word += word_size, bytes >>= 8) {
    const Access now{strand.name, strand.clock[strand.id], hart.pc,
                     strand.id,   static_cast<u8>(bytes),  info.writes_memory()};
    if (std::optional<Finding> finding = access(strand, now, word, info.kind)) found = finding;
  }
  return found;
}

void RaceDetector::conclude(Strand& strand) {
  if (strand.stored_to.empty()) return;
  const std::lock_guard lock(mutex_);
  for (const u64 address : strand.stored_to) words_[address].value = value_at(address);
  strand.stored_to.clear();
}

void RaceDetector::fence(Strand& strand, i32 bits) {
  strand.fenced = release(strand);
  outside_ = joined(outside_, strand.fenced);
  strand.next_is_flag |= isa::fence_publishes(bits) || bits == reads_before_writes;
  // What comes next may be a flag that the host has passed on through a window.
  strand.has_called |= isa::fence_invalidates(bits);
}

std::optional<Finding> RaceDetector::access(Strand& strand, const Access& now, u64 address,
                                            isa::Kind kind) {
  Word& word = word_at(address);
  const bool is_atomic = kind != isa::Kind::load && kind != isa::Kind::store;
  if (is_atomic || (now.writes && now.pc == strand.flag_pc)) word.flag_bytes |= now.bytes;

  const auto is_ordered = [&](const Access& earlier) {
    return earlier.strand < strand.clock.size() && earlier.time <= strand.clock[earlier.strand];
  };
  const auto racing = std::ranges::find_if(word.accesses, [&](const Access& earlier) {
    return (earlier.bytes & now.bytes & ~word.flag_bytes) != 0 && (earlier.writes || now.writes) &&
           !is_ordered(earlier);
  });
  std::optional<Finding> finding;
  if (racing != word.accesses.end() &&
      process_.is_first(Rule::data_race,
                        std::min(now.pc, racing->pc) << 32 ^ std::max(now.pc, racing->pc)))
    finding = describe(now, *racing, address + std::countr_zero<u8>(now.bytes & racing->bytes));

  std::erase_if(word.accesses, [&](const Access& earlier) {
    return is_ordered(earlier) && (earlier.bytes & ~now.bytes) == 0 &&
           (now.writes || !earlier.writes);
  });
  if (word.accesses.size() == accesses_per_word)
    word.accesses.erase(std::ranges::min_element(word.accesses, {}, &Access::writes));
  word.accesses.push_back(now);

  if (kind != isa::Kind::store) acquire(strand, word.published);
  if (now.writes) {
    word.published = joined(word.published, is_atomic ? release(strand) : strand.fenced);
    strand.stored_to.push_back(address);
  }
  return finding;
}

RaceDetector::Word& RaceDetector::word_at(u64 address) {
  if (words_.size() >= most_words && words_.size() % (most_words / 4) == 0 &&
      !words_.contains(address))
    std::erase_if(words_, [](const auto& entry) { return entry.second.flag_bytes == 0; });
  Word& word = words_[address];
  if (const u64 value = value_at(address); value != word.value) {  // The outside has written it.
    word.value = value;
    word.accesses.clear();
    word.published = joined(word.published, outside_);
  }
  return word;
}

u64 RaceDetector::value_at(u64 address) const {
  return engine::load_racy<u64>(address + process_.memory().bias());
}

Finding RaceDetector::describe(const Access& now, const Access& earlier, u64 address) const {
  Finding finding{Rule::data_race,
                  fmt::format("{} {} a word that {} {}, and nothing orders the two", *now.name,
                              now.writes ? "writes" : "reads", *earlier.name,
                              earlier.writes ? "wrote" : "read"),
                  {},
                  "use atomics, or hand the data over with a fence and then a flag, or with a sync "
                  "event; volatile alone orders nothing"};
  add_code_place(finding, process_, earlier.writes ? "written" : "read", earlier.pc);
  const isa::Symbol* const symbol = process_.program().elf().symbol_at(address);
  const std::optional<Allocation> block = process_.heap().find(address);
  if (symbol != nullptr) {
    finding.add("address", fmt::format("{:#x}, at offset {} of {}", address,
                                       address - symbol->address, symbol->name));
  } else if (block) {
    finding.add("address", fmt::format("{:#x}, at offset {} of a {}-byte allocation", address,
                                       address - block->address, block->size));
    if (block->use == Allocation::Use::user) finding.add("allocated", block->allocated);
  }
  return finding;
}

}  // namespace softdpa::dpa
