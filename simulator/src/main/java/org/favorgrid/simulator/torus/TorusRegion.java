package org.favorgrid.simulator.torus;

import java.util.BitSet;
import java.util.function.BiFunction;
import org.favorgrid.simulator.cluster.MachineSpace;
import org.favorgrid.simulator.cluster.trace.BatchJob;
import org.favorgrid.simulator.torus.TorusGeometry.Partition;
import org.jspecify.annotations.Nullable;

/** A set of a torus machine's midplanes and links. */
final class TorusRegion implements MachineSpace<TorusRegion> {
    private final TorusAllocator allocator;
    // The complement is stored, because BitSet can test for an intersection without copying, but not for a subset.
    private final BitSet outside;
    private final int size;
    // The needs that do not fit are remembered, since a long queue asks one region about the same few needs many times.
    private final BitSet refused = new BitSet();

    private TorusRegion(TorusAllocator allocator, BitSet outside) {
        this.allocator = allocator;
        this.outside = outside;
        int midplanes = allocator.geometry.midplanes();
        size = midplanes - outside.get(0, midplanes).cardinality();
    }

    static TorusRegion whole(TorusAllocator allocator) {
        return new TorusRegion(allocator, new BitSet());
    }

    /** Returns the region's midplanes and links, numbered as {@link TorusGeometry} describes. */
    BitSet bits() {
        return others(outside);
    }

    @Override
    public int size() {
        return size;
    }

    @Override
    public @Nullable TorusRegion place(BatchJob job) {
        return find(job, allocator::choose);
    }

    @Override
    public @Nullable TorusRegion any(BatchJob job) {
        return find(job, allocator::first);
    }

    @Override
    public boolean holds(TorusRegion part) {
        return !part.bits().intersects(outside);
    }

    @Override
    public TorusRegion plus(TorusRegion part) {
        var rest = (BitSet) outside.clone();
        rest.and(part.outside);
        return new TorusRegion(allocator, rest);
    }

    @Override
    public TorusRegion minus(TorusRegion part) {
        BitSet rest = part.bits();
        rest.or(outside);
        return new TorusRegion(allocator, rest);
    }

    @Override
    public TorusRegion meet(TorusRegion other) {
        var rest = (BitSet) outside.clone();
        rest.or(other.outside);
        return new TorusRegion(allocator, rest);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof TorusRegion region && outside.equals(region.outside);
    }

    @Override
    public int hashCode() {
        return outside.hashCode();
    }

    private @Nullable TorusRegion find(BatchJob job, BiFunction<Integer, BitSet, @Nullable Partition> search) {
        int need = TorusAllocator.need(job.size(), job.torus());
        if (job.size() > size || refused.get(need)) {
            return null;
        }
        Partition found = search.apply(need, outside);
        refused.set(need, found == null);
        return found == null ? null : new TorusRegion(allocator, others(found.bits()));
    }

    private BitSet others(BitSet bits) {
        var others = (BitSet) bits.clone();
        others.flip(0, (1 + 2 * TorusGeometry.AXES) * allocator.geometry.midplanes());
        return others;
    }
}
