package org.favorgrid.peer.lab;

import java.io.IOException;
import java.io.InputStream;
import java.util.List;
import org.favorgrid.protocol.BlobRequest;
import org.favorgrid.protocol.Message;
import org.favorgrid.protocol.SignedContact;
import org.favorgrid.transport.link.Link;
import org.favorgrid.transport.link.LinkHandler;

/** Tells the copy of a peer that was backed up, whenever it is found running at its old address, that a restored copy has taken over. */
record SuccessorNotice(SignedContact own) implements LinkHandler {
    @Override
    public void opened(Link link) {
        link.send(List.of(new Message.Successor(own)));
    }

    @Override
    public void received(Link link, List<Message> messages) {}

    @Override
    public void closed(Link link, String reason) {}

    @Override
    public InputStream serve(Link link, BlobRequest request) throws IOException {
        throw new IOException("this link carries no files");
    }
}
