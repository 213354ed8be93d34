package org.favorgrid.cli.simulate;

import picocli.CommandLine.Command;

/** {@code favor simulate}. */
@Command(
        name = "simulate",
        description = "Try policies in virtual time, with the very code that runs a grid.",
        subcommands = {
            SimulateFavorsCommand.class,
            SimulateGridCommand.class,
            SimulateReplicationCommand.class,
            SimulateDataCommand.class,
            SimulateClusterCommand.class,
            SimulateTorusCommand.class,
            SimulateFaultsCommand.class
        },
        footerHeading = "%nExample:%n",
        footer = "  favor simulate favors --labs 20 --length 400")
public final class SimulateCommand {}
