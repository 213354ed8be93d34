package org.favorgrid.protocol;

/** Who is at the other end of a link, as its certificate states. A peer's name is its lab's. */
public record Identity(LabId lab, Role role, String name) {
    public Identity {
        Names.check(name);
    }
}
