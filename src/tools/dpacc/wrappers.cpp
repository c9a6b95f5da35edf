// LLVM's tools under NVIDIA's names.
#include <unistd.h>

#include <algorithm>

#include "base/status.h"
#include "toolchain.h"

namespace softdpa::dpacc {
namespace {

[[noreturn]] void become(Words command) {
  std::vector<char*> pointers;
  for (std::string& word : command) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  execv(pointers[0], pointers.data());
  fail_errno("cannot run " + command[0]);
}

/// Removes -mcpu, whose values LLVM does not know, and returns the last one.
std::string take_target(Words& arguments) {
  std::string target(default_target);
  Words others;
  for (auto word = arguments.begin(); word != arguments.end(); ++word) {
    if (word->starts_with("-mcpu=") || word->starts_with("--mcpu=")) {
      target = word->substr(word->find('=') + 1);
    } else if ((*word == "-mcpu" || *word == "--mcpu") && word + 1 != arguments.end()) {
      target = *++word;
    } else {
      others.push_back(*word);
    }
  }
  check_target(target);
  arguments = others;
  return target;
}

Words for_linker(const Words& flags) {
  Words wrapped;
  for (const std::string& flag : flags) wrapped += {"-Xlinker", flag};
  return wrapped;
}

/// Whether clang will link, judging by a word that can only be an input or an output.
bool links(const Words& arguments) {
  const Words stops = {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"};
  return std::ranges::find_first_of(arguments, stops) == arguments.end() &&
         std::ranges::any_of(arguments, [](const std::string& word) { return word[0] != '-'; });
}

}  // namespace

void run_clang(const Words& arguments) {
  Words flags = arguments;
  const std::string target = take_target(flags);
  const Toolchain toolchain;
  Words command = toolchain.compiler(target, flags);
  if (links(flags)) {
    command += {"-nostdlib", "--ld-path=" + toolchain.tool("ld.lld"), "-fuse-ld=lld"};
    // Our linker flags go before the user's, which can then override them, and our libraries last.
    const Words defaults = for_linker(toolchain.link_flags());
    command.insert(command.begin() + 1, defaults.begin(), defaults.end());
    command += for_linker(toolchain.default_libraries());
  }
  become(command);
}

void run_objdump(const Words& arguments) {
  Words flags = arguments;
  take_target(flags);
  run_llvm_tool("llvm-objdump", flags);
}

void run_llvm_tool(std::string_view name, const Words& arguments) {
  become(Words{Toolchain().tool(name)} + arguments);
}

}  // namespace softdpa::dpacc
