# A boot sector that keeps writing to every page from 16 to 496 MiB, so that a migration does not converge.
# It sleeps between passes, since a page that is dirty already adds nothing to send.
.code16
.globl _start
_start:
  # A moment in protected mode gives %fs all 4 GiB. Back in real mode, the BIOS's timer ends each sleep.
  cli
  lgdt descriptor
  mov %cr0, %eax
  or $1, %al
  mov %eax, %cr0
  mov $8, %bx
  mov %bx, %fs
  and $0xfe, %al
  mov %eax, %cr0
  sti
pass:
  mov $0x1000000, %ebx
page:
  movb $1, %fs:(%ebx)
  add $4096, %ebx
  cmp $0x1f000000, %ebx
  jb page
  mov $4, %cx
sleep:
  hlt
  loop sleep
  jmp pass
.p2align 3
table: .quad 0, 0x00cf92000000ffff
descriptor: .word 15
  .long table
.org 510
.word 0xaa55
