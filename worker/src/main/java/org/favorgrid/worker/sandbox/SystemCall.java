package org.favorgrid.worker.sandbox;

import java.util.OptionalInt;

/** The system calls that {@link SystemCallFilter} restricts, each with its rule and its number in each ABI. */
enum SystemCall {
    // Namespaces and mounts.
    CLONE(Rule.NO_NAMESPACES, 56, 120, 220),
    UNSHARE(Rule.NO_NAMESPACES, 272, 310, 97),
    /** Its flags are in memory, which a filter cannot read. The C library then uses {@link #CLONE}. */
    CLONE3(Rule.ABSENT, 435, 435, 435),
    SETNS(Rule.REFUSED, 308, 346, 268),
    CHROOT(Rule.REFUSED, 161, 61, 51),
    PIVOT_ROOT(Rule.REFUSED, 155, 217, 41),
    MOUNT(Rule.REFUSED, 165, 21, 40),
    UMOUNT(Rule.REFUSED, -1, 22, -1),
    UMOUNT2(Rule.REFUSED, 166, 52, 39),
    OPEN_TREE(Rule.ABSENT, 428, 428, 428),
    MOVE_MOUNT(Rule.ABSENT, 429, 429, 429),
    FSOPEN(Rule.ABSENT, 430, 430, 430),
    FSCONFIG(Rule.ABSENT, 431, 431, 431),
    FSMOUNT(Rule.ABSENT, 432, 432, 432),
    FSPICK(Rule.ABSENT, 433, 433, 433),
    MOUNT_SETATTR(Rule.ABSENT, 442, 442, 442),

    // What no namespace divides: the owner's keys, the kernel's log, quotas, terminals and a hypervisor's sockets.
    ADD_KEY(Rule.REFUSED, 248, 286, 217),
    REQUEST_KEY(Rule.REFUSED, 249, 287, 218),
    KEYCTL(Rule.REFUSED, 250, 288, 219),
    SYSLOG(Rule.REFUSED, 103, 103, 116),
    QUOTACTL(Rule.REFUSED, 179, 131, 60),
    QUOTACTL_FD(Rule.REFUSED, 443, 443, 443),
    OPEN_BY_HANDLE_AT(Rule.REFUSED, 304, 342, 265),
    FANOTIFY_INIT(Rule.REFUSED, 300, 338, 262),
    IOCTL(Rule.NO_TYPING, 16, 54, 29),
    SOCKET(Rule.COMMON_FAMILIES, 41, 359, 198),
    SOCKETPAIR(Rule.COMMON_FAMILIES, 53, 360, 199),
    SOCKETCALL(Rule.NO_NEW_SOCKETS, -1, 102, -1),

    // The parts of the kernel that attacks on it most often use.
    BPF(Rule.REFUSED, 321, 357, 280),
    PERF_EVENT_OPEN(Rule.REFUSED, 298, 336, 241),
    USERFAULTFD(Rule.REFUSED, 323, 374, 282),
    IO_URING_SETUP(Rule.ABSENT, 425, 425, 425),
    IO_URING_ENTER(Rule.ABSENT, 426, 426, 426),
    IO_URING_REGISTER(Rule.ABSENT, 427, 427, 427),
    MIGRATE_PAGES(Rule.REFUSED, 256, 294, 238),
    PERSONALITY(Rule.PLAIN_PERSONALITY, 135, 136, 92),
    MODIFY_LDT(Rule.REFUSED, 154, 123, -1),
    USELIB(Rule.REFUSED, 134, 86, -1),
    VM86(Rule.REFUSED, -1, 166, -1),
    VM86OLD(Rule.REFUSED, -1, 113, -1),

    // Running the machine. These also need a capability, which tasks lack.
    ACCT(Rule.REFUSED, 163, 51, 89),
    IOPL(Rule.REFUSED, 172, 110, -1),
    IOPERM(Rule.REFUSED, 173, 101, -1),
    INIT_MODULE(Rule.REFUSED, 175, 128, 105),
    FINIT_MODULE(Rule.REFUSED, 313, 350, 273),
    DELETE_MODULE(Rule.REFUSED, 176, 129, 106),
    KEXEC_LOAD(Rule.REFUSED, 246, 283, 104),
    KEXEC_FILE_LOAD(Rule.REFUSED, 320, -1, 294),
    REBOOT(Rule.REFUSED, 169, 88, 142),
    SWAPON(Rule.REFUSED, 167, 87, 224),
    SWAPOFF(Rule.REFUSED, 168, 115, 225);

    /** A set of conventions by which programs call the kernel. One processor may have several. */
    enum Abi {
        X86_64(0xc000003e),
        X86(0x40000003),
        AARCH64(0xc00000b7);

        /** Its AUDIT_ARCH value, by which the kernel names it to a filter. */
        final int id;

        Abi(int id) {
            this.id = id;
        }
    }

    /** What becomes of a call. */
    enum Rule {
        REFUSED,
        /** It fails as on a kernel that lacks it, so that libraries use the older call. */
        ABSENT,
        NO_NAMESPACES,
        /** It may not put input into a terminal. */
        NO_TYPING,
        /** It may make only Unix, IPv4, IPv6 and netlink sockets. */
        COMMON_FAMILIES,
        /** It may use sockets but not make them, since it has the family in memory. */
        NO_NEW_SOCKETS,
        /** It may not turn off the kernel's protections of memory. */
        PLAIN_PERSONALITY
    }

    final Rule rule;
    private final int onX8664;
    private final int onX86;
    private final int onAarch64;

    /** A number is -1 where the ABI has no such call. */
    SystemCall(Rule rule, int onX8664, int onX86, int onAarch64) {
        this.rule = rule;
        this.onX8664 = onX8664;
        this.onX86 = onX86;
        this.onAarch64 = onAarch64;
    }

    OptionalInt number(Abi abi) {
        int number = switch (abi) {
            case X86_64 -> onX8664;
            case X86 -> onX86;
            case AARCH64 -> onAarch64;
        };
        return number < 0 ? OptionalInt.empty() : OptionalInt.of(number);
    }
}
