package org.favorgrid.worker.gpu;

import java.nio.file.Path;
import java.util.List;

/**
 * One GPU that a task can have to itself: a whole card, or a MIG instance of one.
 *
 * @param id its name for a program that can open every card: the driver's number for it, or its UUID
 * @param devices the files that a program must open to use it, among them those that all cards share
 */
public record Gpu(String id, String model, List<Path> devices, GpuDriver driver) {
    public Gpu {
        devices = List.copyOf(devices);
    }

    /** Says whether its id is a number, which counts only the cards that a program can open. */
    public boolean isNumbered() {
        return id.chars().allMatch(Character::isDigit);
    }
}
