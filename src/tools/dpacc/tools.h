// The programs that this executable stands for. Each fails with an Error, or else has succeeded.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace softdpa::dpacc {

using Words = std::vector<std::string>;

void run_dpacc(const Words& arguments);
void run_attributes2blob(const Words& arguments);
void run_extract(const Words& arguments);

// These replace the process with LLVM's tool.
void run_clang(const Words& arguments);
void run_objdump(const Words& arguments);
void run_llvm_tool(std::string_view name, const Words& arguments);

inline Words& operator+=(Words& words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

inline Words operator+(Words words, const Words& more) {
  return words += more;
}

inline std::string join(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) {
    if (&word != words.data()) text += separator;
    text += word;
  }
  return text;
}

}  // namespace softdpa::dpacc
