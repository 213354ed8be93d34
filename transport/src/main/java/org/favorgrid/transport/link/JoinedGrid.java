package org.favorgrid.transport.link;

import java.util.List;
import org.favorgrid.identity.LabAuthority;

/** What a new lab has once it has joined a grid: its saved authority, and the labs that were members then. */
public record JoinedGrid(LabAuthority authority, List<IntroducedLab> labs) {}
