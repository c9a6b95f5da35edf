#include "roce/crc.h"

#include <isa-l/crc.h>

#include <algorithm>
#include <array>

#ifdef __x86_64__
#include <immintrin.h>
#endif

namespace softdpa::roce {
namespace {

// Polynomials modulo the CRC's, with x^0 in the top bit.
constexpr u32 polynomial = 0xedb88320;
constexpr u32 one = 1U << 31;

constexpr u32 times_x(u32 a) {
  return a >> 1 ^ ((a & 1) != 0 ? polynomial : 0);
}

constexpr u32 multiply(u32 a, u32 b) {
  u32 product = 0;
  for (; a != 0; a <<= 1, b = times_x(b)) product ^= (a & one) != 0 ? b : 0;
  return product;
}

/// Entry n takes a CRC back by 2^n bytes.
constexpr std::array<u32, 17> steps_back = [] {
  std::array<u32, 17> powers{one};
  for (u32 bit = 0; bit < 8; ++bit)
    powers[0] = (powers[0] & one) != 0 ? (powers[0] ^ polynomial) << 1 | 1 : powers[0] << 1;
  for (size_t n = 1; n < powers.size(); ++n) powers[n] = multiply(powers[n - 1], powers[n - 1]);
  return powers;
}();

#ifdef __x86_64__

constexpr size_t fold_lanes = 4;
constexpr size_t fold_block = fold_lanes * sizeof(__m512i);

/// x^n, placed for a carry-less multiplication of reflected operands.
constexpr i64 fold_factor(u32 n) {
  u32 power = one;
  while (n-- != 0) power = times_x(power);
  return i64{power} << 1;
}

/// ISA-L has no copying form of this CRC. Each block is multiplied forward onto the next as it
/// passes through the registers. That leaves one block with the CRC of all, which ISA-L finishes.
[[gnu::target("avx512f,vpclmulqdq")]] u32 copy_and_fold(u32 crc, std::span<const u8> blocks,
                                                        u8* to) {
  constexpr i64 early = fold_factor(8 * fold_block + 32);
  constexpr i64 late = fold_factor(8 * fold_block - 32);
  const __m512i factors = _mm512_set4_epi64(late, early, late, early);
  __m512i carried[fold_lanes] = {_mm512_maskz_set1_epi32(1, ~crc)};
  alignas(__m512i) std::array<u8, fold_block> last;
  for (size_t start = 0; start < blocks.size(); start += fold_block) {
#pragma GCC unroll 4
    for (size_t lane = 0; lane < fold_lanes; ++lane) {
      const size_t offset = lane * sizeof(__m512i);
      __m512i bytes = _mm512_loadu_si512(&blocks[start + offset]);
      asm("" : "+v"(bytes));  // Keeps the compiler from reading the source twice.
      _mm512_storeu_si512(to + start + offset, bytes);
      const __m512i sum = bytes ^ carried[lane];
      if (start + fold_block == blocks.size()) {
        _mm512_store_si512(&last[offset], sum);
      } else {
        carried[lane] = _mm512_clmulepi64_epi128(sum, factors, 0x00) ^
                        _mm512_clmulepi64_epi128(sum, factors, 0x11);
      }
    }
  }
  return extend_crc(~0U, last);
}

#endif

}  // namespace

u32 extend_crc(u32 crc, std::span<const u8> bytes) {
  return bytes.empty() ? crc : crc32_gzip_refl(crc, bytes.data(), bytes.size());
}

u32 copy_and_extend_crc(u32 crc, std::span<const u8> bytes, u8* to) {
  size_t folded = 0;
#ifdef __x86_64__
  if (bytes.size() >= fold_block && __builtin_cpu_supports("avx512f") &&
      __builtin_cpu_supports("vpclmulqdq")) {
    folded = align_down(bytes.size(), fold_block);
    crc = copy_and_fold(crc, bytes.first(folded), to);
  }
#endif
  return extend_crc(crc, {to + folded, std::ranges::copy(bytes.subspan(folded), to + folded).out});
}

u32 cause_of_difference(u32 difference, u32 distance) {
  for (u32 n = 0; distance != 0; ++n, distance >>= 1) {
    if ((distance & 1) != 0) difference = multiply(difference, steps_back[n]);
  }
  return difference;
}

}  // namespace softdpa::roce
