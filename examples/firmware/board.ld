/* A part with 64 KiB of RAM. There is no heap, and nothing runs the constructors of globals. */
MEMORY {
  FLASH (rx) : ORIGIN = 0x00000000, LENGTH = 256K
  RAM (rw) : ORIGIN = 0x20000000, LENGTH = 64K
}
ENTRY(reset)
stack_top = ORIGIN(RAM) + LENGTH(RAM);

SECTIONS {
  .text : { LONG(stack_top) KEEP(*(.vectors)) *(.text*) *(.rodata*) } > FLASH
  .ARM.exidx : { *(.ARM.exidx*) } > FLASH
  .init_array : { KEEP(*(.init_array*)) } > FLASH
  .data : ALIGN(8) { data_start = .; *(.data*) . = ALIGN(4); data_end = .; } > RAM AT > FLASH
  .bss : { *(.bss*) . = ALIGN(4); bss_end = .; } > RAM
}
data_image = LOADADDR(.data);
ASSERT(SIZEOF(.init_array) == 0, "a global needs a constructor")
