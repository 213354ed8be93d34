package org.favorgrid.transport.link;

import java.util.List;
import org.favorgrid.identity.LabAuthority;

/** A new lab's saved authority, and the members on the day it joined. */
public record JoinedGrid(LabAuthority authority, List<IntroducedLab> labs) {}
