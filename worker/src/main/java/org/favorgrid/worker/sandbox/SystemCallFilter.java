package org.favorgrid.worker.sandbox;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * Compiles the rules of {@link SystemCall} into a seccomp filter, in classic BPF. One program serves every machine, since it first asks
 * which ABI a call came through. A process that uses an unknown ABI is killed, because its numbers mean other calls.
 */
final class SystemCallFilter {
    static final int ALLOW = 0x7fff0000;
    static final int KILL = 0x80000000;
    static final int EPERM = 0x50000 | 1;
    static final int ENOSYS = 0x50000 | 38;
    static final int EAFNOSUPPORT = 0x50000 | 97;

    /**
     * The number of mseal, the last call of Linux 6.10, which is the same in all ABIs. Later calls have not been reviewed, so they fail as
     * on that kernel. So do all those of the x32 ABI, whose numbers have bit 30 set.
     */
    static final int LAST_REVIEWED = 462;

    // Offsets in struct seccomp_data. The kernel ignores the high half of each argument that is tested here, or refuses
    // it.
    private static final int NUMBER = 0;
    private static final int ABI = 4;
    private static final int FIRST_ARGUMENT = 16;
    private static final int SECOND_ARGUMENT = 24;

    private static final int LOAD = 0x20;
    private static final int IF_EQUAL = 0x15;
    private static final int IF_GREATER = 0x25;
    private static final int IF_ANY_BIT = 0x45;
    private static final int RETURN = 0x06;

    /** CLONE_NEWNS, and the six flags from CLONE_NEWCGROUP to CLONE_NEWNET. */
    private static final int NEW_NAMESPACES = 0x7e020000;

    /** TIOCSTI and TIOCLINUX. */
    private static final List<Integer> TYPING = List.of(0x5412, 0x541c);

    /** AF_UNIX, AF_INET, AF_INET6 and AF_NETLINK. */
    private static final List<Integer> FAMILIES = List.of(1, 2, 10, 16);

    /** SYS_SOCKET and SYS_SOCKETPAIR. */
    private static final List<Integer> NEW_SOCKETS = List.of(1, 8);

    /** PER_LINUX, PER_LINUX32, and the value that only asks. */
    private static final List<Integer> PERSONALITIES = List.of(0, 8, -1);

    /** A jump skips one number of instructions if its test holds, and the other if not. */
    private record Instruction(int code, int skipIfTrue, int skipIfFalse, int value) {}

    private SystemCallFilter() {}

    /** Says whether the filter knows the calls of a processor, named as in Java's {@code os.arch}. */
    static boolean knows(String processor) {
        return Set.of("amd64", "aarch64").contains(processor);
    }

    /** Returns the program as the kernel takes it. */
    static byte[] compile() {
        List<Instruction> program = new ArrayList<>(List.of(load(ABI)));
        for (SystemCall.Abi abi : SystemCall.Abi.values()) {
            addCase(program, IF_EQUAL, abi.id, callsOf(abi));
        }
        program.add(answer(KILL));
        ByteBuffer bytes = ByteBuffer.allocate(8 * program.size()).order(ByteOrder.LITTLE_ENDIAN);
        for (Instruction each : program) {
            bytes.putShort((short) each.code())
                    .put((byte) each.skipIfTrue())
                    .put((byte) each.skipIfFalse())
                    .putInt(each.value());
        }
        return bytes.array();
    }

    private static List<Instruction> callsOf(SystemCall.Abi abi) {
        List<Instruction> program = new ArrayList<>(List.of(load(NUMBER)));
        addCase(program, IF_GREATER, LAST_REVIEWED, List.of(answer(ENOSYS)));
        for (SystemCall call : SystemCall.values()) {
            call.number(abi).ifPresent(number -> addCase(program, IF_EQUAL, number, decision(call.rule)));
        }
        program.add(answer(ALLOW));
        return program;
    }

    private static List<Instruction> decision(SystemCall.Rule rule) {
        return switch (rule) {
            case REFUSED -> List.of(answer(EPERM));
            case ABSENT -> List.of(answer(ENOSYS));
            case NO_NAMESPACES -> byArgument(FIRST_ARGUMENT, IF_ANY_BIT, List.of(NEW_NAMESPACES), EPERM, ALLOW);
            case NO_TYPING -> byArgument(SECOND_ARGUMENT, IF_EQUAL, TYPING, EPERM, ALLOW);
            case COMMON_FAMILIES -> byArgument(FIRST_ARGUMENT, IF_EQUAL, FAMILIES, ALLOW, EAFNOSUPPORT);
            case NO_NEW_SOCKETS -> byArgument(FIRST_ARGUMENT, IF_EQUAL, NEW_SOCKETS, EAFNOSUPPORT, ALLOW);
            case PLAIN_PERSONALITY -> byArgument(FIRST_ARGUMENT, IF_EQUAL, PERSONALITIES, ALLOW, EPERM);
        };
    }

    private static List<Instruction> byArgument(int argument, int test, List<Integer> values, int ifAny, int ifNone) {
        List<Instruction> program = new ArrayList<>(List.of(load(argument)));
        values.forEach(value -> addCase(program, test, value, List.of(answer(ifAny))));
        program.add(answer(ifNone));
        return program;
    }

    /** Adds a body, which ends in an answer, and runs only if the loaded value passes the test. */
    private static void addCase(List<Instruction> program, int test, int value, List<Instruction> body) {
        if (body.size() > 255) {
            throw new IllegalStateException("a jump cannot skip " + body.size() + " instructions");
        }
        program.add(new Instruction(test, 0, body.size(), value));
        program.addAll(body);
    }

    private static Instruction load(int offset) {
        return new Instruction(LOAD, 0, 0, offset);
    }

    private static Instruction answer(int action) {
        return new Instruction(RETURN, 0, 0, action);
    }
}
