package org.favorgrid.cli.lab;

import java.io.IOException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.cli.console.Terminal;
import org.favorgrid.cli.options.InvitationArgument;
import org.favorgrid.identity.Credentials;
import org.favorgrid.identity.Invitation;
import org.favorgrid.identity.LabAuthority;
import org.favorgrid.peer.lab.LabFolder;
import org.favorgrid.peer.lab.LabRelation;
import org.favorgrid.peer.lab.LendingSettings;
import org.favorgrid.peer.lab.OperatorActions;
import org.favorgrid.peer.lab.OperatorSession;
import org.favorgrid.peer.lab.WebSettings;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.MemberNames;
import org.favorgrid.protocol.Role;
import org.favorgrid.store.FavorHome;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code favor peer init}. */
@Command(
        name = "init",
        customSynopsis = "favor peer init NAME --listen=HOST:PORT [OPTION...]",
        description = "Make a lab, with you as its operator and first user.",
        footerHeading = "%nExamples:%n",
        footer = {
            "  favor peer init alpha --listen peer.example.org:7400",
            "  favor peer init beta --listen 0.0.0.0:7400 --join favor-lab-AQ..."
        })
final class InitCommand implements Callable<Integer> {
    @Parameters(paramLabel = "NAME", description = "The lab's name.")
    String name = "";

    @Mixin
    AddressOptions addresses = new AddressOptions();

    @Option(
            names = "--join",
            paramLabel = "INVITATION",
            description = "Join the inviting lab's grid. " + InvitationArgument.HELP)
    String join = "";

    @Override
    public Integer call() throws IOException {
        OperatorActions.checkName(name);
        Address bound = addresses
                .listen()
                .orElseThrow(() -> new FavorException("give --listen HOST:PORT, such as peer.example.org:7400."));
        List<Address> dialled = addresses.advertised().orElseThrow();
        Optional<Address> pages = addresses.web(bound, WebSettings.usual(bound));
        Optional<Invitation> invitation =
                join.isEmpty() ? Optional.empty() : Optional.of(InvitationArgument.read(join, Role.PEER));
        String login = System.getProperty("user.name");
        FavorHome home = FavorHome.open();
        if (!LabFolder.in(home).exists()) {
            Credentials.setAside(home.userKey(), Optional.empty());
        }
        LabAuthority lab = LabFolder.in(home)
                .create(
                        name,
                        bound,
                        dialled,
                        pages,
                        invitation,
                        MemberNames.isValid(login) ? login : "operator",
                        home.userKey());
        Terminal.say("Lab %s is ready%s. Others will dial %s; its settings are in %s."
                .formatted(
                        lab.lab().name(),
                        invitation.isPresent() ? " and has joined the grid" : "",
                        dialled.stream().map(Address::toString).collect(Collectors.joining(" or ")),
                        LabFolder.in(home).settingsFile()));
        if (invitation.isPresent()) {
            try (var operator = new OperatorSession(LabFolder.in(home))) {
                LendingSettings lending = operator.folder.settings().lending();
                LabsCommand.introduction(operator.memberDatabase.with(tables -> LabRelation.all(tables, lending)))
                        .forEach(Terminal::say);
            }
        }
        Terminal.say("Next: run `favor peer`, then `favor peer invite worker NAME`.");
        return 0;
    }
}
