// Ethernet's CRC-32, which RoCE's invariant CRC is. As in zlib, that of no bytes is 0.
#pragma once

#include <span>

#include "base/types.h"

namespace softdpa::roce {

u32 extend_crc(u32 crc, std::span<const u8> bytes);

/// Copies the bytes as well, in the same pass if the CPU can. The CRC is that of the copy, even if
/// the source changes meanwhile.
u32 copy_and_extend_crc(u32 crc, std::span<const u8> bytes, u8* to);

/// The change in four bytes, read as little-endian, that changes the CRC by `difference`, if they
/// start `distance` bytes before the end. That is less than 128 KiB.
u32 cause_of_difference(u32 difference, u32 distance);

}  // namespace softdpa::roce
