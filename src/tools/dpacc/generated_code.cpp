// Users' names appear only in string literals and asm labels. So none can clash with a keyword, a
// built-in function or a name of ours.
#include "generated_code.h"

#include <fmt/core.h>

namespace softdpa::dpacc {
namespace {

constexpr std::string_view banner = "/* Written by softdpa's dpacc. */\n";

std::string type_alias(size_t entry, size_t parameter) {
  return fmt::format("_dpacc_type_{}_{}", entry, parameter);
}

std::string typedefs_for(const Entry& entry, size_t index) {
  std::string text = fmt::format("\n/* {} */\n", entry.function.signature);
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const CType& type = entry.parameters[i].type;
    text += fmt::format(
        "__extension__ typedef {0} {1};\n"
        "typedef char {1}_has_its_size[sizeof({1}) == {2} ? 1 : -1];\n",
        type.spelling, type_alias(index, i), type.size);
  }
  return text;
}

std::string thunk_for(const Entry& entry, size_t index) {
  Words types;
  Words values;
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Parameter& parameter = entry.parameters[i];
    types.push_back(type_alias(index, i));
    values.push_back(fmt::format("\n      FIELD({}, {}, {})", types.back(),
                                 std::min<u64>(parameter.type.alignment, 16), parameter.offset));
  }
  const bool rpc = entry.function.kind == isa::FunctionKind::rpc;
  return fmt::format(
      R"({result} function_{index}({types}) __asm__({name});
__attribute__((retain)) unsigned long thunk_{index}(const char* block) __asm__({thunk});
unsigned long thunk_{index}(const char* block) {{
  return function_{index}({values}){otherwise};
}}
)",
      fmt::arg("result", rpc ? "unsigned long" : "void"), fmt::arg("index", index),
      fmt::arg("types", types.empty() ? "void" : join(types, ", ")),
      fmt::arg("name", c_literal(entry.function.name)),
      fmt::arg("thunk", c_literal(std::string(isa::thunk_prefix) + entry.function.name)),
      fmt::arg("values", join(values, ",")), fmt::arg("otherwise", rpc ? "" : ", 0"));
}

std::string packer_for(const Entry& entry, size_t index) {
  std::string text = fmt::format(
      "static void _dpacc_pack_{}(void* block, va_list* arguments) {{\n"
      "  (void)arguments;\n"
      "  __builtin_memset(block, 0, {});\n",
      index, entry.function.argument_bytes);
  for (size_t i = 0; i < entry.parameters.size(); ++i) {
    const Parameter& parameter = entry.parameters[i];
    const std::string type = type_alias(index, i);
    text += fmt::format(
        "  {{\n    {} value = va_arg(*arguments, {});\n"
        "    __builtin_memcpy((char*)block + {}, &value, sizeof value);\n  }}\n",
        type, parameter.type.promoted.empty() ? type : parameter.type.promoted, parameter.offset);
  }
  return text + "}\n";
}

std::string embedded(std::string_view declaration, std::string_view macro, std::string_view file) {
  return fmt::format(
      "\n#ifndef {1}\n#define {1} \"{2}\"\n#endif\n__extension__ {0} =\n#include {1}\n;\n",
      declaration, macro, file);
}

}  // namespace

std::string thunk_source(std::span<const Entry> entries) {
  std::string text(banner);
  text +=
      "#define FIELD(type, alignment, offset) \\\n"
      "  ((const struct __attribute__((packed, aligned(alignment))) { type value; }*)"
      "(block + offset))->value\n";
  for (size_t index = 0; index < entries.size(); ++index) {
    text += typedefs_for(entries[index], index) + thunk_for(entries[index], index);
  }
  return text;
}

// Weak, so that two apps, or an app and its library, may have a function of the same name. The
// message also keeps a linker from folding the stubs into one address.
std::string stub_source(const Words& names) {
  std::string text(banner);
  text += "#include <stdio.h>\n#include <stdlib.h>\n";
  for (size_t index = 0; index < names.size(); ++index) {
    const std::string message = fmt::format(
        "{} is device code: the host can pass it to an RPC or a launch, but not call it\n",
        names[index]);
    text += fmt::format(R"(
__attribute__((weak, visibility("default"))) void _dpacc_stub_{0}(void) __asm__({1});
void _dpacc_stub_{0}(void) {{
  fputs({2}, stderr);
  abort();
}}
)",
                        index, c_literal(names[index]), c_literal(message));
  }
  return text;
}

std::string object_source(const Words& names, std::string_view include_name) {
  return stub_source(names) +
         embedded(R"(__attribute__((used, section(".dpa_obj"))) static const char _dpacc_object[])",
                  "__DPA_OBJ_STUB_FILE__", include_name);
}

std::string app_source(std::string_view app_name, std::span<const Entry> entries,
                       std::string_view app_header) {
  Words names;
  std::string packers;
  std::string table;
  for (size_t index = 0; index < entries.size(); ++index) {
    names.push_back(entries[index].function.name);
    packers += typedefs_for(entries[index], index) + packer_for(entries[index], index);
    table += fmt::format("    {{{1}, _dpacc_stub_{0}, _dpacc_pack_{0}}},\n", index,
                         c_literal(names.back()));
  }
  return stub_source(names) + "\n" + std::string(app_header) + packers +
         embedded("static const char _dpacc_image[]", "__DPA_EXEC_STUB_FILE__",
                  image_include_name) +
         fmt::format(R"(
static const struct softdpa_app_function _dpacc_functions[] = {{
{0}    {{0, 0, 0}}}};

static struct softdpa_app _dpacc_app = {{
    SOFTDPA_APP_MAGIC, SOFTDPA_APP_VERSION, {1}, {2},
    _dpacc_image, sizeof _dpacc_image - 1 - SOFTDPA_SIGNATURE_BYTES, _dpacc_functions}};

__attribute__((visibility("default"))) extern void* _dpacc_app_pointer __asm__({2});
void* _dpacc_app_pointer = &_dpacc_app;

#pragma weak softdpa_app_announce
__attribute__((constructor(101))) static void _dpacc_load(void) {{
  if (softdpa_app_announce) softdpa_app_announce(&_dpacc_app, 1);
}}
__attribute__((destructor(101))) static void _dpacc_unload(void) {{
  if (softdpa_app_announce) softdpa_app_announce(&_dpacc_app, 0);
}}
)",
                     table, entries.size(), c_literal(app_name));
}

std::string c_literal(std::string_view bytes) {
  std::string text = "\"";
  for (size_t i = 0; i < bytes.size(); ++i) {
    if (i != 0 && i % 256 == 0) text += "\"\n\"";
    const auto byte = static_cast<u8>(bytes[i]);
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\' && byte != '?') {
      text += bytes[i];
    } else {
      text += '\\';
      for (const int shift : {6, 3, 0}) text += static_cast<char>('0' + (byte >> shift & 7));
    }
  }
  return text + "\"";
}

}  // namespace softdpa::dpacc
