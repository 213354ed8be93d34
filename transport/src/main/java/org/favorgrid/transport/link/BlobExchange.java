package org.favorgrid.transport.link;

import io.javalin.http.Context;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import org.eclipse.jetty.ee10.servlet.ServletContextRequest;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.io.ssl.SslConnection;

/**
 * One HTTP download or upload of a blob, as the server sees it. It has no idle limit, since the link's heartbeats tell
 * whether the other side is there.
 */
final class BlobExchange implements AutoCloseable {
    private static final int SMALL_CHUNK_BYTES = 16 * 1024;

    private final Context context;
    private final EndPoint connection;
    private final long idleMillis;

    BlobExchange(Context context) {
        this.context = context;
        connection = ServletContextRequest.getServletContextRequest(context.req())
                .getConnectionMetaData()
                .getConnection()
                .getEndPoint();
        idleMillis = connection.getIdleTimeout();
        connection.setIdleTimeout(0);
    }

    /** Prepares for a body of that many bytes, and returns how many to write at once. */
    int expect(long bytes) {
        return bytes > 4 * SMALL_CHUNK_BYTES && tls().beginBulk() ? NetworkLink.CHUNK_BYTES : SMALL_CHUNK_BYTES;
    }

    InputStream requestBody() throws IOException {
        return context.req().getInputStream();
    }

    OutputStream responseBody() throws IOException {
        return context.res().getOutputStream();
    }

    /** Drops the connection, so that a blocked read or write fails and the other side sees no clean end. */
    void breakOff() {
        connection.close(new IOException(BlobDownload.BROKEN));
    }

    @Override
    public void close() {
        tls().endBulk();
        connection.setIdleTimeout(idleMillis);
    }

    private BulkTlsConnection tls() {
        return (BulkTlsConnection) ((SslConnection.SslEndPoint) connection).getSslConnection();
    }
}
