#include "c_type.h"

#include <dwarf.h>

#include <algorithm>

#include "base/status.h"

namespace softdpa::dpacc {
namespace {

using isa::number_of;

std::optional<Dwarf_Die> referred_type(Dwarf_Die die) {
  return isa::reference_of(die, DW_AT_type);
}

bool is_qualifier(int tag) {
  return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
         tag == DW_TAG_atomic_type;
}

CType array_of(const CType& element, u64 count) {
  return {fmt::format("__typeof__({}[{}])", element.spelling, count), element.size * count,
          element.alignment};
}

CType bytes_type(u64 count) {
  return array_of({"unsigned char", 1, 1}, count);
}

CType rebuild_scalar(Dwarf_Die type) {
  const u64 size = number_of(type, DW_AT_byte_size).value_or(0);
  const u64 encoding = number_of(type, DW_AT_encoding).value_or(0);
  if (encoding == DW_ATE_boolean) return {"unsigned char", 1, 1, "int"};
  if (encoding == DW_ATE_float && size == 4) return {"float", 4, 4, "double"};
  if (encoding == DW_ATE_float && size == 8) return {"double", 8, 8};

  const bool is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
  const bool is_unsigned = encoding == DW_ATE_unsigned || encoding == DW_ATE_unsigned_char;
  const std::pair<u64, const char*> integers[] = {
      {1, "char"}, {2, "short"}, {4, "int"}, {8, "long long"}, {16, "__int128"}};
  for (const auto& [bytes, name] : integers) {
    if (bytes != size || !(is_signed || is_unsigned)) continue;
    return {fmt::format("{} {}", is_signed ? "signed" : "unsigned", name), size, size,
            size < 4 ? "int" : ""};
  }
  fail(Status::not_supported, "has the type {}, which host and device do not pass alike",
       type_name(type));
}

CType rebuild_array(Dwarf_Die type) {
  if (isa::flag_of(type, DW_AT_GNU_vector)) fail(Status::not_supported, "is a vector");
  CType result = rebuild_type(referred_type(type).value());
  for (const Dwarf_Die& dimension : isa::children_of(type)) {
    const std::optional<u64> count = number_of(dimension, DW_AT_count);
    if (!count) fail(Status::not_supported, "is an array without a fixed size");
    result = array_of(result, *count);
  }
  return result;
}

struct Member {
  CType type;
  u64 offset = 0;
  u64 alignment = 1;  ///< What it asks of the record, unless that is packed.
  bool bit_field = false;
};

/// An alignment that the source gives to a member or to one of its typedefs.
u64 stated_alignment(Dwarf_Die member) {
  for (std::optional<Dwarf_Die> die = member; die; die = referred_type(*die)) {
    if (const std::optional<u64> alignment = number_of(*die, DW_AT_alignment)) return *alignment;
  }
  return 0;
}

Member rebuild_member(Dwarf_Die die) {
  Member member;
  try {
    member.type = rebuild_type(referred_type(die).value());
  } catch (const Error& error) {
    fail(error.status(), "has a member '{}' that {}", isa::text_of(die, DW_AT_name), error.what());
  }
  member.offset = number_of(die, DW_AT_data_member_location).value_or(0);
  member.alignment = std::max(member.type.alignment, stated_alignment(die));
  if (const std::optional<u64> first_bit = number_of(die, DW_AT_data_bit_offset)) {
    const u64 end_bit = *first_bit + number_of(die, DW_AT_bit_size).value_or(0);
    member.offset = *first_bit / 8;
    member.type = bytes_type(align_up(end_bit, 8) / 8 - member.offset);
    member.bit_field = true;
  }
  return member;
}

/// DWARF does not say that a record is packed. The offsets and the size show it, unless packing
/// moved nothing; then it matters only if a member is aligned to 16.
u64 record_alignment(Dwarf_Die record, const std::vector<Member>& members, u64 size) {
  // Under #pragma pack this is only an upper limit.
  const std::optional<u64> stated = number_of(record, DW_AT_alignment);
  if (stated && size % *stated == 0) return *stated;

  u64 alignment = 1;
  for (const Member& member : members) alignment = std::max(alignment, member.alignment);
  const auto fits = [&](const Member& member) {
    return member.bit_field || member.offset % std::min(alignment, member.alignment) == 0;
  };
  while (size % alignment != 0 || !std::ranges::all_of(members, fits)) alignment /= 2;
  return alignment;
}

/// Writes a packed record whose members are put in their places by alignments. Padding bytes are
/// the last resort, since they would count as integers.
class RecordWriter {
 public:
  RecordWriter(bool is_union, u64 alignment) : is_union_(is_union), alignment_(alignment) {}

  void add(Member member) {
    const u64 start = is_union_ ? 0 : end_;
    if (member.bit_field && member.offset < start) {  // It shares a byte with the one before.
      member.type = bytes_type(member.offset + member.type.size - start);
      member.offset = start;
    }
    u64 alignment = member.bit_field ? 1 : std::min(member.alignment, alignment_);
    while (member.offset % alignment != 0) alignment /= 2;
    while (align_up(start, alignment) < member.offset && alignment < alignment_ &&
           member.offset % (2 * alignment) == 0) {
      alignment *= 2;
    }
    if (align_up(start, alignment) < member.offset) declare(bytes_type(member.offset - start), 1);
    declare(member.type, alignment);
    end_ = std::max(end_, member.offset + member.type.size);
  }

  CType finish(u64 size) {
    if (align_up(end_, alignment_) < size) declare(bytes_type(is_union_ ? size : size - end_), 1);
    return {fmt::format("{} __attribute__((packed, aligned({}))) {{{} }}",
                        is_union_ ? "union" : "struct", alignment_, body_),
            size, alignment_};
  }

 private:
  void declare(const CType& type, u64 alignment) {
    body_ +=
        fmt::format(" {} m{} __attribute__((aligned({})));", type.spelling, count_++, alignment);
  }

  bool is_union_;
  u64 alignment_;
  u64 end_ = 0;
  u32 count_ = 0;
  std::string body_;
};

CType rebuild_record(Dwarf_Die record) {
  std::vector<Member> members;
  for (Dwarf_Die& child : isa::children_of(record)) {
    if (dwarf_tag(&child) == DW_TAG_member) members.push_back(rebuild_member(child));
  }
  const u64 size = number_of(record, DW_AT_byte_size).value_or(0);
  RecordWriter writer(dwarf_tag(&record) == DW_TAG_union_type,
                      record_alignment(record, members, size));
  for (const Member& member : members) writer.add(member);
  return writer.finish(size);
}

}  // namespace

std::optional<Dwarf_Die> underlying_type(std::optional<Dwarf_Die> type) {
  while (type && (is_qualifier(dwarf_tag(&*type)) || dwarf_tag(&*type) == DW_TAG_typedef)) {
    type = referred_type(*type);
  }
  return type;
}

CType rebuild_type(Dwarf_Die type) {
  type = underlying_type(type).value();
  switch (dwarf_tag(&type)) {
    case DW_TAG_enumeration_type:
      return rebuild_type(referred_type(type).value());
    case DW_TAG_array_type:
      return rebuild_array(type);
    case DW_TAG_structure_type:
    case DW_TAG_union_type:
      return rebuild_record(type);
    case DW_TAG_pointer_type:
      fail(Status::not_supported,
           "is a pointer or an array parameter; pass addresses as doca_dpa_dev_uintptr_t");
    default:
      return rebuild_scalar(type);
  }
}

std::string type_name(std::optional<Dwarf_Die> type) {
  if (!type) return "void";
  const int tag = dwarf_tag(&*type);
  if (is_qualifier(tag)) return type_name(referred_type(*type));
  if (tag == DW_TAG_pointer_type) return type_name(referred_type(*type)) + " *";
  std::string name = isa::text_of(*type, DW_AT_name);
  if (name.empty()) name = "{...}";
  if (tag == DW_TAG_structure_type) return "struct " + name;
  if (tag == DW_TAG_union_type) return "union " + name;
  return tag == DW_TAG_enumeration_type ? "enum " + name : name;
}

}  // namespace softdpa::dpacc
