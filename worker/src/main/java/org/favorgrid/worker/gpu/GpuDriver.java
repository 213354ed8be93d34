package org.favorgrid.worker.gpu;

import java.nio.file.Path;
import java.util.List;

/**
 * The files of a GPU's driver that tasks need. They must match the kernel's module, so no job can bring its own.
 *
 * @param libraries by every name that they have, so some are links
 */
public record GpuDriver(Vendor vendor, List<Path> libraries, List<Path> programs) {
    /** AMD's libraries fit any kernel module, and come with a job's software. */
    static final GpuDriver AMD = new GpuDriver(Vendor.AMD, List.of(), List.of());

    /** The maker of a GPU, which decides the variables that name it. */
    public enum Vendor {
        NVIDIA,
        AMD
    }

    public GpuDriver {
        libraries = List.copyOf(libraries);
        programs = List.copyOf(programs);
    }
}
