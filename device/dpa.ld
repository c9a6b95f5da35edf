/* The layout of a device program. isa/elf.h reads it, and docs/dpacc.md describes it. */
PHDRS {
  text PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
}

SECTIONS {
  . = 1 << 40;
  .text : { *(.text .text.*) } :text
  .rodata : { *(.rodata .rodata.* .srodata .srodata.* .data.rel.ro .data.rel.ro.* .got) } :text
  .eh_frame : { *(.eh_frame) } :text

  /* An index that runs off the constants or below the data lands in this gap. */
  . = ALIGN(64K) + 64K;
  .data : { *(.data .data.* .sdata .sdata.*) } :data
  .bss : { *(.sbss .sbss.* .bss .bss.* COMMON) } :data

  .tdata : { *(.tdata .tdata.*) } :data
  .tbss : { *(.tbss .tbss.*) } :data
  .init_array : { KEEP(*(.init_array* .fini_array* .ctors* .dtors*)) } :data
}

ASSERT(SIZEOF(.tdata) + SIZEOF(.tbss) == 0,
       "the DPA has no _Thread_local; use doca_dpa_dev_thread_get_local_storage")
ASSERT(SIZEOF(.init_array) == 0, "the DPA runs no constructors or destructors; call them from an RPC")
