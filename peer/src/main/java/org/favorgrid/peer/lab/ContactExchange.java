package org.favorgrid.peer.lab;

import java.io.IOException;
import java.util.stream.Collectors;
import org.favorgrid.base.FavorException;
import org.favorgrid.base.Texts;
import org.favorgrid.identity.LabChain;
import org.favorgrid.identity.VerifiedContact;
import org.favorgrid.peer.members.KnownLabTable;
import org.favorgrid.protocol.Address;
import org.favorgrid.protocol.SignedContact;

/** Lets operators pass signed contacts by hand, for when a lab has moved and no link is left over which it could say so. */
public record ContactExchange(OperatorSession operator) {
    /** This lab's latest contact, which the running peer signed. */
    public VerifiedContact own() throws IOException {
        operator.askPeer();
        Address advertised = operator.folder.settings().advertise();
        return operator.memberDatabase
                .with(tables -> tables.contacts().find(operator.lab.id()))
                .map(stored -> VerifiedContact.verify(stored.signed(), operator.lab.founder()))
                .filter(stored -> stored.contact().addresses().contains(advertised))
                .orElseThrow(() -> new FavorException(
                        "the peer has not run at %s yet, so it has signed no contact for it. Start it, or start it again, with `favor peer`."
                                .formatted(advertised)));
    }

    /** Stores another lab's contact, has a running peer dial it, and returns what to tell the operator. The source names the text in errors. */
    public String add(String text, String source) throws IOException {
        VerifiedContact contact = verify(text, source);
        LabChain chain = contact.lab();
        if (chain.id().equals(operator.lab.id())) {
            throw new FavorException(source + " holds this lab's own contact. Send it to the other labs' operators.");
        }
        String news = operator.memberDatabase.with(tables -> {
            tables.labs().refusal(chain).ifPresent(why -> {
                throw new FavorException(why + ". `favor peer accept` lets it back in.");
            });
            if (tables.contacts().find(chain.id()).stream()
                    .anyMatch(known -> !contact.version().isAfter(known.version()))) {
                return "This lab already has that contact of lab %s, or a later one."
                        .formatted(tables.labs().nameOf(chain.id()));
            }
            KnownLabTable.Lab lab = tables.meet(contact);
            tables.changes().add(OperatorSession.WHO, "added a contact of lab " + lab.name());
            return "Lab %s is at %s.".formatted(tables.labs().describe(lab), addresses(contact));
        });
        operator.askPeer();
        return news;
    }

    public static String addresses(VerifiedContact contact) {
        return contact.contact().addresses().stream().map(Address::toString).collect(Collectors.joining(", "));
    }

    private VerifiedContact verify(String text, String source) {
        try {
            return VerifiedContact.verify(SignedContact.parse(text), operator.lab.founder());
        } catch (IllegalArgumentException e) {
            throw new FavorException(
                    "%s holds no contact that can be used: %s. It must hold all that `favor peer contact` printed in the other lab, and nothing else."
                            .formatted(source, Texts.brief(String.valueOf(e.getMessage()), 200)),
                    e);
        }
    }
}
