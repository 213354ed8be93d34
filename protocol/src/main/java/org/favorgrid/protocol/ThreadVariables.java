package org.favorgrid.protocol;

import java.util.List;

/** The variables by which a worker tells numeric libraries how many threads to start. Most would start one for each core. */
public final class ThreadVariables {
    private static final String OPENMP = "OMP_NUM_THREADS";

    /** OMP_THREAD_LIMIT is left out, since a program that divides its work by the threads it asked for could go wrong. */
    public static final List<String> NAMES = List.of(
            OPENMP,
            "OPENBLAS_NUM_THREADS",
            "MKL_NUM_THREADS",
            "BLIS_NUM_THREADS",
            "NUMEXPR_NUM_THREADS",
            "NUMBA_NUM_THREADS",
            "PYTHON_CPU_COUNT",
            "LOKY_MAX_CPU_COUNT",
            "TF_NUM_THREADS",
            "TF_NUM_INTRAOP_THREADS",
            "TF_NUM_INTEROP_THREADS",
            "POLARS_MAX_THREADS",
            "RAYON_NUM_THREADS",
            "JULIA_NUM_THREADS",
            "GOMAXPROCS",
            "MC_CORES",
            "RCPP_PARALLEL_NUM_THREADS",
            "OPENCV_FOR_THREADS_NUM",
            "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS",
            "ROOT_MAX_THREADS",
            "CUBACORES");

    private ThreadVariables() {}

    /**
     * Returns them all as {@code NAME=value}. Their value is the job's own OMP_NUM_THREADS if it sets one, since most libraries
     * would follow that but for these.
     *
     * @param jobsOwn the job's variables in the same form, of which the later of two with one name counts
     */
    public static List<String> of(int cpus, List<String> jobsOwn) {
        String threads = jobsOwn.stream()
                .filter(pair -> pair.matches(OPENMP + "=[1-9][0-9]{0,5}"))
                .reduce((earlier, later) -> later)
                .map(pair -> pair.substring(OPENMP.length() + 1))
                .orElse(Integer.toString(cpus));
        return NAMES.stream().map(name -> name + "=" + threads).toList();
    }
}
