#include "virtual_machine.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <thread>

#include "base/clock.h"
#include "base/status.h"
#include "support/paths.h"

namespace softdpa::test {
namespace {

using namespace std::chrono_literals;

std::filesystem::path kernel_folder() {
  const std::filesystem::path folder = in_source("build/kernel");
  if (!exists(folder)) fail(Status::not_found, "there is no kernel; run scripts/fetch-kernel");
  return folder;
}

/// Without the CPU's help, a /dev/kvm runs only kernels that were built for it.
bool has_usable_kvm() {
  return access("/dev/kvm", R_OK | W_OK) == 0 &&
         run({{"grep", "-qwE", "vmx|svm", "/proc/cpuinfo"}}).status == 0;
}

bool has_ended(const Subprocess& process) {
  siginfo_t info{};
  return waitid(P_PID, process.pid(), &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

}  // namespace

VirtualMachine::VirtualMachine() {
  make_initramfs();
  ip("tuntap add name guest mode tap");
  ip("link set guest up master switch");
  for (const char* name : {"commands.in", "commands.out"}) {
    if (mkfifo((folder_ / name).c_str(), 0600) != 0) fail_errno("cannot make a pipe");
  }
  commands_ = Fd::checked(open((folder_ / "commands.in").c_str(), O_RDWR | O_CLOEXEC), "no pipe");
  Command command{{"qemu-system-x86_64"}, {}, folder_.path()};
  for (const auto& [option, value] : std::initializer_list<std::pair<const char*, std::string>>{
           {"-accel", has_usable_kvm() ? "kvm" : "tcg"},
           {"-m", "512"},
           {"-display", "none"},
           {"-kernel", kernel_folder() / "kernel"},
           {"-initrd", "initramfs"},
           {"-append",
            "console=ttyS0 quiet panic=-1 no_timer_check cryptomgr.notests mitigations=off "
            "nosoftlockup"},
           {"-serial", "stdio"},
           {"-serial", "pipe:commands"},
           {"-netdev", "tap,id=wire,ifname=guest,script=no,downscript=no"},
           {"-device", "virtio-net-pci,netdev=wire,romfile="},
           {"-virtfs",
            "local,path=/,mount_tag=host,security_model=none,readonly=on,multidevs=remap"}}) {
    command.arguments.insert(command.arguments.end(), {option, value});
  }
  command.arguments.insert(command.arguments.end(), {"-nodefaults", "-no-reboot"});
  qemu_.emplace(command);
}

void VirtualMachine::make_initramfs() const {
  const std::filesystem::path root = folder_ / "root";
  create_directories(root / "bin");
  copy(kernel_folder(), root);
  remove(root / "kernel");
  copy_file("/bin/busybox", root / "bin/busybox");
  copy_file(in_source("tests/soft_roce/guest/init.sh"), root / "init");
  const Outcome packed =
      run({{"sh", "-c", "find . | busybox cpio -o -H newc >../initramfs"}, {}, root});
  if (packed.status != 0) fail(Status::operating_system, "no initramfs: {}", packed.err);
}

u32 VirtualMachine::start(const std::string& line) {
  await("guest: ready");
  if (write(commands_.get(), (line + '\n').data(), line.size() + 1) < 0) fail_errno("no guest");
  return ++started_;
}

int VirtualMachine::wait(u32 command) const {
  return std::stoi(await(fmt::format("guest: command {} gave ", command)));
}

std::string VirtualMachine::await(const std::string& text) const {
  const Nanoseconds deadline = HostClock().now() + 5min;
  for (;; std::this_thread::sleep_for(20ms)) {
    const std::string shown = console();
    const size_t start = shown.find(text);
    if (const size_t end = shown.find('\n', start); end != std::string::npos)
      return shown.substr(start + text.size(), end - start - text.size());
    if (has_ended(*qemu_) || HostClock().now() > deadline)
      fail(Status::timed_out, "the guest never said '{}':\n{}", text, shown);
  }
}

std::string VirtualMachine::console() const {
  const Outcome printed = qemu_->output();
  return printed.err + printed.out;
}

}  // namespace softdpa::test
