package org.favorgrid.cli.rig;

import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;

/** The places in which a job can run, each of which must give what bash would. */
public enum Place {
    THIS_MACHINE,
    WITHOUT_FUSE,
    WITHOUT_NAMESPACES,
    OWN_LAB,
    OWN_LAB_WITHOUT_FUSE,
    OTHER_LAB;

    public boolean isGrid() {
        return compareTo(OWN_LAB) >= 0;
    }

    /** Whether tasks run in copies of the folder, which cannot tell what they look for in vain. */
    public boolean copies() {
        return this == WITHOUT_FUSE || this == WITHOUT_NAMESPACES || this == OWN_LAB_WITHOUT_FUSE;
    }

    /** A user whose jobs run there, in a home folder of its own. The rig is unprivileged. */
    public Machine user(Rig rig) throws IOException {
        assumeTrue(
                copies() ? this == WITHOUT_NAMESPACES || Account.canLackFuse() : Account.canHaveFuse(),
                "this machine cannot be made so");
        Machine user = switch (this) {
            case THIS_MACHINE -> rig.machine("ana");
            case WITHOUT_FUSE -> rig.machine("ana").withoutFuse();
            case WITHOUT_NAMESPACES -> rig.machine("ana").withoutNamespaces();
            case OWN_LAB, OWN_LAB_WITHOUT_FUSE, OTHER_LAB -> {
                Lab alpha = rig.lab("alpha");
                alpha.worker(copies() ? rig.machine("w1").withoutFuse() : rig.machine("w1"), "w1", 2);
                yield this == OTHER_LAB ? alpha.inviteLab("beta").operator : alpha.operator;
            }
        };
        return user.with("HOME", user.folder.toString());
    }
}
