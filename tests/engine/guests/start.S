// Lets one executable run both on our engines, which call guest_main, and under qemu-riscv64.
// guest_main returns how many bytes of `output` it has filled.

  .section .text.start, "axR"
  .globl linux_start
  .type linux_start, @function
linux_start:
  call guest_main
  mv a2, a0
  li a0, 1
  la a1, output
  li a7, 64  // write
  ecall
  li a0, 0
  li a7, 93  // exit
  ecall

  .section .bss.output, "awR", @nobits
  .globl output
  .balign 64
output:
  .zero 4 << 20
