// The stubs of services.def for one archive, which the build chooses by defining ARCHIVE.

.cfi_sections .debug_frame

// The record in .dpa_imports is tied to the stub's section, so the linker keeps both or neither.
.macro service name
  .section .text.\name, "ax", @progbits
  .p2align 1
  .weak \name
  .type \name, @function
\name:
.Lstub_\name:
  .cfi_startproc
  ecall
  ret
  .cfi_endproc
  .size \name, . - \name

  .section .dpa_imports, "o", @progbits, .Lstub_\name
  .quad .Lstub_\name
  .asciz "\name"
.endm

.macro row wanted, name
  .if \wanted
    service \name
  .endif
.endm

#define DEV(name) row (ARCHIVE == 0), name
#define COMM(name) row (ARCHIVE == 1), name
#define VERBS(name) row (ARCHIVE == 2), name
#define LIBC(name) row (ARCHIVE == 3), name
#define FLEX(name) row (ARCHIVE == 4), name
#define PCC(name) row (ARCHIVE == 20 || ARCHIVE == 21), name
#define PCC_RP(name) row (ARCHIVE == 20), name
#include "services.def"
