package org.favorgrid.protocol;

import java.util.Collection;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Collectors;

/** The workers, and the whole labs, on which a job or a task must not run. */
public record AvoidList(Set<WorkerId> sites, Set<LabId> labs) {
    public static final AvoidList NONE = new AvoidList(Set.of(), Set.of());

    public AvoidList {
        sites = Set.copyOf(sites);
        labs = Set.copyOf(labs);
    }

    public boolean bars(WorkerId site) {
        return !isEmpty() && (sites.contains(site) || labs.contains(site.lab()));
    }

    public boolean isEmpty() {
        return sites.isEmpty() && labs.isEmpty();
    }

    public AvoidList and(Collection<WorkerId> moreSites, Collection<LabId> moreLabs) {
        return moreSites.isEmpty() && moreLabs.isEmpty()
                ? this
                : new AvoidList(union(sites, moreSites), union(labs, moreLabs));
    }

    /** The workers and labs that are on both lists. */
    public AvoidList common(AvoidList other) {
        return new AvoidList(
                union(sites, other.sites).stream()
                        .filter(site -> bars(site) && other.bars(site))
                        .collect(Collectors.toSet()),
                labs.stream().filter(other.labs::contains).collect(Collectors.toSet()));
    }

    /** The part that concerns one lab. */
    public AvoidList within(LabId lab) {
        return isEmpty()
                ? this
                : new AvoidList(
                        sites.stream().filter(site -> site.lab().equals(lab)).collect(Collectors.toSet()),
                        labs.contains(lab) ? Set.of(lab) : Set.of());
    }

    private static <T> Set<T> union(Set<T> first, Collection<T> second) {
        Set<T> both = new HashSet<>(first);
        both.addAll(second);
        return both;
    }
}
