package org.favorgrid.worker.slot;

import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ScheduledExecutorService;
import java.util.function.Supplier;
import org.favorgrid.protocol.Identity;
import org.favorgrid.protocol.expr.Attributes;
import org.favorgrid.worker.gpu.Gpu;
import org.favorgrid.worker.inputs.InputProvider;
import org.favorgrid.worker.runner.TaskRunner;
import org.favorgrid.worker.sandbox.Sandbox;

/**
 * The settings and services that all slots of a worker share.
 *
 * @param attributes gives the worker's current attributes
 * @param gpus in the order in which the core numbers them
 * @param runner runs all tasks, in place of the one that their job calls for
 * @param signaller has a thread for each slot that needs one, so that none waits for another to be suspended
 */
public record SlotContext(
        Identity self,
        String lab,
        Supplier<Attributes> attributes,
        Sandbox sandbox,
        Optional<TaskRunner> runner,
        InputProvider inputs,
        ResourceCaps caps,
        List<Gpu> gpus,
        Path scratch,
        Path results,
        ActiveTimeClock clock,
        ScheduledExecutorService timer,
        Executor signaller) {}
