package org.favorgrid.worker.sandbox;

import static org.assertj.core.api.Assertions.assertThat;
import static org.favorgrid.worker.sandbox.SystemCallFilter.ALLOW;
import static org.favorgrid.worker.sandbox.SystemCallFilter.EAFNOSUPPORT;
import static org.favorgrid.worker.sandbox.SystemCallFilter.ENOSYS;
import static org.favorgrid.worker.sandbox.SystemCallFilter.EPERM;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import org.favorgrid.store.ExternalProgram;
import org.favorgrid.worker.sandbox.SystemCall.Abi;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Runs the filter in an interpreter, which can play any processor. */
class SystemCallFilterTest {
    private static final ByteBuffer PROGRAM =
            ByteBuffer.wrap(SystemCallFilter.compile()).order(ByteOrder.LITTLE_ENDIAN);
    private static final long CLONE_NEWUSER = 0x10000000;
    private static final long THREAD_FLAGS = 0x3d0f00;

    @ParameterizedTest
    @EnumSource
    void eachNumberIsTheOneThatLibseccompGivesThatName(Abi abi) throws IOException {
        // For the two calls that 32-bit x86 also has within socketcall, it gives a number of its own.
        List<SystemCall> calls = Arrays.stream(SystemCall.values())
                .filter(call -> abi != Abi.X86 || call.rule != SystemCall.Rule.COMMON_FAMILIES)
                .toList();
        var resolver =
                new ProcessBuilder("sh", "-c", "for call; do scmp_sys_resolver -a $0 $call; done", lowerCase(abi));
        calls.forEach(call -> resolver.command().add(lowerCase(call)));

        assertThat(ExternalProgram.output(resolver, 60_000).lines().map(line -> Math.max(-1, Integer.parseInt(line))))
                .containsExactlyElementsOf(
                        calls.stream().map(call -> call.number(abi).orElse(-1)).toList());
    }

    @ParameterizedTest
    @EnumSource
    void threadsAreAllowedAndNamespacesAreNot(Abi abi) {
        assertThat(answer(abi, SystemCall.CLONE, THREAD_FLAGS, 0)).isEqualTo(ALLOW);
        assertThat(answer(abi, SystemCall.CLONE, THREAD_FLAGS | CLONE_NEWUSER, 0))
                .isEqualTo(EPERM);
        assertThat(answer(abi, SystemCall.UNSHARE, CLONE_NEWUSER, 0)).isEqualTo(EPERM);
        assertThat(answer(abi, SystemCall.CLONE3, 0, 0)).isEqualTo(ENOSYS);
    }

    @ParameterizedTest
    @EnumSource
    void someCallsAreJudgedByTheLowHalfOfAnArgument(Abi abi) {
        assertThat(answer(abi, SystemCall.IOCTL, 0, 0x5401)).isEqualTo(ALLOW);
        assertThat(answer(abi, SystemCall.IOCTL, 0, (1L << 32) | 0x5412)).isEqualTo(EPERM);
        assertThat(answer(abi, SystemCall.SOCKET, 10, 1)).isEqualTo(ALLOW);
        assertThat(answer(abi, SystemCall.SOCKET, 40, 1)).isEqualTo(EAFNOSUPPORT);
        assertThat(answer(abi, SystemCall.PERSONALITY, 0xffffffffL, 0)).isEqualTo(ALLOW);
        assertThat(answer(abi, SystemCall.PERSONALITY, 0x400000, 0)).isEqualTo(EPERM);
    }

    @ParameterizedTest
    @EnumSource
    void aCallThatHasNoRuleIsAllowedAndOneThatIsRefusedFails(Abi abi) {
        for (int number = 0; number <= SystemCallFilter.LAST_REVIEWED; number++) {
            int wanted = number;
            List<SystemCall.Rule> rules = Arrays.stream(SystemCall.values())
                    .filter(call -> call.number(abi).orElse(-1) == wanted)
                    .map(call -> call.rule)
                    .toList();
            if (rules.isEmpty() || rules.contains(SystemCall.Rule.REFUSED)) {
                assertThat(answer(abi.id, number, -1, -1)).isEqualTo(rules.isEmpty() ? ALLOW : EPERM);
            }
        }
    }

    @Test
    void socketcallMayNotMakeASocket() {
        assertThat(answer(Abi.X86, SystemCall.SOCKETCALL, 1, 0)).isEqualTo(EAFNOSUPPORT);
        assertThat(answer(Abi.X86, SystemCall.SOCKETCALL, 3, 0)).isEqualTo(ALLOW);
    }

    @Property(seed = "20", tries = 300)
    void noCallPassesWithTheBitOfX32OrThroughArm32(@ForAll int number, @ForAll long argument) {
        assertThat(answer(Abi.X86_64.id, number | 0x40000000, argument, argument))
                .isEqualTo(ENOSYS);
        assertThat(answer(0x40000028, number, argument, argument)).isEqualTo(SystemCallFilter.KILL);
    }

    private static String lowerCase(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT);
    }

    private static int answer(Abi abi, SystemCall call, long first, long second) {
        return answer(abi.id, call.number(abi).orElseThrow(), first, second);
    }

    private static int answer(int abi, int number, long first, long second) {
        ByteBuffer call = ByteBuffer.allocate(64).order(ByteOrder.LITTLE_ENDIAN);
        call.putInt(number).putInt(abi).putLong(0).putLong(first).putLong(second);
        int loaded = 0;
        for (int at = 0; ; at += 8) {
            int code = PROGRAM.getShort(at);
            int value = PROGRAM.getInt(at + 4);
            if (code == 0x06) {
                return value;
            } else if (code == 0x20) {
                loaded = call.getInt(value);
            } else {
                boolean holds = switch (code) {
                    case 0x15 -> loaded == value;
                    case 0x25 -> Integer.compareUnsigned(loaded, value) > 0;
                    case 0x45 -> (loaded & value) != 0;
                    default -> throw new AssertionError("unknown instruction " + code);
                };
                at += 8 * Byte.toUnsignedInt(PROGRAM.get(at + (holds ? 2 : 3)));
            }
        }
    }
}
