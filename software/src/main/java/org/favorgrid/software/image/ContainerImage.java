package org.favorgrid.software.image;

import org.favorgrid.protocol.Software;
import org.favorgrid.protocol.TaskNeeds;

/**
 * A container image whose layers are on this machine.
 *
 * @param digest of its manifest, as "sha256:...". It names the same image for ever.
 * @param software its layers, its PATH and its other variables
 * @param platform what it needs of a worker
 * @param neededCredentials its registry does not give it to everyone
 */
public record ContainerImage(
        String digest, Software software, TaskNeeds.Requirement platform, boolean neededCredentials) {}
