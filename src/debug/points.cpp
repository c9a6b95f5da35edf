#include "debug/points.h"

#include <algorithm>

#include "debug/arena.h"

namespace softdpa::debug {
namespace {

using PointKind = gdb::Point::Kind;

/// Of a watchpoint. Each instruction pays for the comparison.
constexpr u64 most_compared = 256;

bool is_caught_by(PointKind kind, const isa::InstructionInfo& info) {
  if (kind == PointKind::write) return info.writes_memory();
  if (kind == PointKind::access) return info.accesses_memory();
  return info.accesses_memory() && info.kind != isa::Kind::store &&
         info.kind != isa::Kind::conditional;
}

}  // namespace

void Points::set(const gdb::Point& point, bool inserted) {
  if (point.watches() && inserted) {
    watchpoints_.try_emplace(point);
  } else if (point.watches()) {
    watchpoints_.erase(point);
  } else if (inserted) {
    breakpoints_.insert({point.kind, point.address});
  } else {
    breakpoints_.erase({point.kind, point.address});
  }
}

void Points::clear() {
  breakpoints_.clear();
  watchpoints_.clear();
}

void Points::remember_contents() {
  for (auto& [point, contents] : watchpoints_) contents = contents_of(point);
}

std::string Points::contents_of(const gdb::Point& point) const {
  if (point.kind == PointKind::read) return {};
  return read_arena(process_.memory(), {point.address, std::min(point.size, most_compared)});
}

bool Points::breaks_at(u64 pc) const {
  return breakpoints_.contains({PointKind::software, pc}) ||
         breakpoints_.contains({PointKind::hardware, pc});
}

std::optional<gdb::Point> Points::hit(const engine::Hart& hart) const {
  if (breaks_at(hart.pc)) return gdb::Point{PointKind::software, hart.pc};
  const isa::Instruction& next = process_.program().engine().code().at(hart.pc);
  for (const auto& [point, contents] : watchpoints_) {
    const isa::AddressRange watched{point.address, point.size};
    const isa::AddressRange used{hart.x[next.rs1] + next.imm, next.info().size};
    if (is_caught_by(point.kind, next.info()) &&
        (watched.contains(used.address) || used.contains(watched.address))) {
      return gdb::Point{point.kind, std::max(used.address, watched.address)};
    }
    if (contents_of(point) != contents) return point;
  }
  return std::nullopt;
}

}  // namespace softdpa::debug
