package org.favorgrid.cli.cluster;

import java.io.IOException;
import org.favorgrid.cluster.service.ClusterFolder;
import org.favorgrid.store.FavorHome;

/** A cluster's stored state, for tests in other packages. */
public final class Clusters {
    private Clusters() {}

    public static String lastStatus(FavorHome home) throws IOException {
        return ClusterFolder.of(home).status().orElseThrow().text();
    }
}
