package org.favorgrid.transport.link;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.Socket;
import java.net.SocketException;

/**
 * A connected socket with buffers, to lie below an {@code SSLSocket}, which otherwise makes one or two system calls for each
 * record of 16 KB. It must pass on all that TLS asks of it, since an inherited method would open a socket of
 * its own, which only a garbage collection closes.
 */
final class BufferedSocket extends Socket {
    private final Socket plain;
    private final InputStream in;
    private final OutputStream out;
    private boolean gathering;

    BufferedSocket(Socket plain, int bytes) throws IOException {
        this.plain = plain;
        in = new BufferedInputStream(plain.getInputStream(), bytes);
        out = new BufferedOutputStream(plain.getOutputStream(), bytes) {
            @Override
            public synchronized void flush() throws IOException {
                if (!gathering) {
                    super.flush();
                }
            }
        };
    }

    /** Ignores flushes until {@link #sendGathered}. */
    void gather() {
        gathering = true;
    }

    void sendGathered() throws IOException {
        gathering = false;
        out.flush();
    }

    @Override
    public InputStream getInputStream() {
        return in;
    }

    @Override
    public OutputStream getOutputStream() {
        return out;
    }

    @Override
    public boolean isConnected() {
        return plain.isConnected();
    }

    @Override
    public boolean isClosed() {
        return plain.isClosed();
    }

    @Override
    public InetAddress getInetAddress() {
        return plain.getInetAddress();
    }

    @Override
    public int getPort() {
        return plain.getPort();
    }

    @Override
    public InetAddress getLocalAddress() {
        return plain.getLocalAddress();
    }

    @Override
    public int getLocalPort() {
        return plain.getLocalPort();
    }

    @Override
    public boolean isBound() {
        return plain.isBound();
    }

    @Override
    public boolean isInputShutdown() {
        return plain.isInputShutdown();
    }

    @Override
    public boolean isOutputShutdown() {
        return plain.isOutputShutdown();
    }

    @Override
    public String toString() {
        return plain.toString();
    }

    @Override
    public synchronized int getSoTimeout() throws SocketException {
        return plain.getSoTimeout();
    }

    @Override
    public synchronized void setSoTimeout(int millis) throws SocketException {
        plain.setSoTimeout(millis);
    }

    @Override
    public int getSoLinger() throws SocketException {
        return plain.getSoLinger();
    }

    @Override
    public void shutdownInput() throws IOException {
        plain.shutdownInput();
    }

    @Override
    public void shutdownOutput() throws IOException {
        plain.shutdownOutput();
    }

    @Override
    public synchronized void close() throws IOException {
        plain.close();
    }
}
