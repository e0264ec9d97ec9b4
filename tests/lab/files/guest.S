# The lab's guest: one boot sector, with no kernel and no network, so it boots at once and probes nothing.
# Once a second it prints "tick NNNN" (hex) on the first serial port and writes the count to sector 1.
# A count that goes on after an event shows that the guest was neither stopped nor rebooted.
# A failed disk write adds "!" to the line.
        .code16
        .globl _start
_start: xor %ax, %ax
        mov %ax, %ds
        mov %ax, %es
        mov %ax, %ss
        mov $0x7c00, %sp
        mov %dl, drive
        movw $0, 0x8000         # the count, at the start of the sector buffer
        sti
tick:   incw 0x8000
        mov $label, %si
1:      lodsb
        test %al, %al
        jz 2f
        call put
        jmp 1b
2:      mov 0x8000, %bx
        mov $4, %cx
3:      rol $4, %bx
        mov %bl, %al
        and $15, %al
        cmp $10, %al
        jb 4f
        add $39, %al
4:      add $'0', %al
        call put
        loop 3b
        mov $0x0301, %ax        # BIOS: write one sector from es:bx to cylinder 0, head 0, sector 2
        mov $2, %cx
        movzbw drive, %dx
        mov $0x8000, %bx
        int $0x13
        jnc 5f
        mov $'!', %al
        call put
5:      mov $10, %al
        call put
        mov 0x46c, %bx          # the BIOS clock, 18.2 ticks a second
6:      hlt
        mov 0x46c, %ax
        sub %bx, %ax
        cmp $18, %ax
        jb 6b
        jmp tick
put:    mov $0x3f8, %dx
        out %al, %dx
        ret
label:  .asciz "tick "
drive:  .byte 0
        .org 446                # one partition: nova refuses a boot sector that has none
        .byte 0x80, 0, 3, 0, 0x83, 0, 3, 0
        .long 2, 1
        .org 510
        .word 0xaa55
