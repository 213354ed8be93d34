package org.favorgrid.transport.link;

import java.util.List;
import org.favorgrid.transport.keys.Authority;

/** A new lab's saved authority, and the members on the day it joined. */
public record JoinedGrid(Authority authority, List<KnownLab> labs) {}
