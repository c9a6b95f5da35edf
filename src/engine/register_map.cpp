#include "engine/register_map.h"

#include <algorithm>
#include <array>
#include <numeric>

namespace softdpa::engine {
namespace {

/// How often each register is likely to be named.
using Weights = std::array<u64, isa::register_count>;

void weigh(const Block& block, Weights& weights) {
  // Outside regions depth says little, and one deep nest must not speak for the whole program.
  const u64 runs = u64{1} << (3 * std::min(block.loop_depth, block.region == 0 ? 2 : 8));
  for (const Located& instruction : block.instructions) {
    // A value in memory costs more to write than to read, and most to use as an address.
    weights[instruction.rd] += 3 * runs;
    weights[instruction.rs1] += (instruction.info().accesses_memory() ? 3 : 2) * runs;
    weights[instruction.rs2] += 2 * runs;
  }
}

RegisterMap heaviest_registers(const Weights& weights, size_t count) {
  RegisterMap registers(isa::register_count - 1);
  std::iota(registers.begin(), registers.end(), 1);
  std::ranges::stable_sort(registers, std::greater(), [&](u8 guest) { return weights[guest]; });
  registers.resize(count);
  return registers;
}

/// Registers that both maps hold keep their place.
RegisterMap adapt_map(RegisterMap map, Weights weights) {
  constexpr u64 exchange_cost = 8;
  for (const u8 guest : map) weights[guest] += exchange_cost;
  const RegisterMap wanted = heaviest_registers(weights, map.size());
  for (const u8 guest : wanted) {
    if (std::ranges::count(map, guest) != 0) continue;
    *std::ranges::find_if(map, [&](u8 held) { return std::ranges::count(wanted, held) == 0; }) =
        guest;
  }
  return map;
}

}  // namespace

std::vector<RegisterMap> choose_register_maps(const FlowGraph& graph, size_t host_registers) {
  std::vector<Weights> weights(graph.regions());
  for (const Block& block : graph.blocks()) weigh(block, weights[block.region]);
  std::vector<RegisterMap> maps{heaviest_registers(weights[0], host_registers)};
  for (size_t region = 1; region < graph.regions(); ++region)
    maps.push_back(adapt_map(maps[0], weights[region]));
  return maps;
}

}  // namespace softdpa::engine
