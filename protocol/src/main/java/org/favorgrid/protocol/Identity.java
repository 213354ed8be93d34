package org.favorgrid.protocol;

/** Who is at the other end of a link, as its certificate states. A peer's name is its lab's. */
public record Identity(LabId lab, Role role, String name) {
    public Identity {
        if (role == Role.WORKER) {
            MemberNames.checkWorker(name);
        } else {
            MemberNames.check(name);
        }
    }

    /** One of the workers that share this cluster's key. */
    public Identity pilot(String own) {
        return new Identity(lab, role, own + "@" + name);
    }

    public boolean isPilot() {
        return role == Role.WORKER && name.contains("@");
    }
}
