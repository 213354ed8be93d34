package org.favorgrid.transport.link;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Optional;
import java.util.function.Function;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLContextSpi;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLServerSocketFactory;
import javax.net.ssl.SSLSessionContext;
import javax.net.ssl.SSLSocketFactory;
import javax.net.ssl.TrustManager;
import org.favorgrid.identity.TlsContexts;
import org.favorgrid.protocol.Address;

/** Lets one HTTP client expect another lab at each address, by giving each connection the TLS context of its address. */
final class TlsByAddress extends SSLContextSpi {
    private final Function<Address, Optional<SSLContext>> contexts;

    /** Has no key and trusts nobody. */
    private final SSLContext empty;

    private TlsByAddress(Function<Address, Optional<SSLContext>> contexts, SSLContext empty) {
        this.contexts = contexts;
        this.empty = empty;
    }

    static SSLContext context(Function<Address, Optional<SSLContext>> contexts) {
        try {
            SSLContext empty = SSLContext.getInstance(TlsContexts.VERSION);
            empty.init(new KeyManager[0], new TrustManager[0], null);
            return new SSLContext(new TlsByAddress(contexts, empty), empty.getProvider(), empty.getProtocol()) {};
        } catch (GeneralSecurityException e) {
            throw new AssertionError("every JDK has TLS 1.3", e);
        }
    }

    @Override
    protected SSLEngine engineCreateSSLEngine(String host, int port) {
        return contexts.apply(new Address(host, port)).orElse(empty).createSSLEngine(host, port);
    }

    @Override
    protected SSLEngine engineCreateSSLEngine() {
        return empty.createSSLEngine();
    }

    @Override
    protected void engineInit(KeyManager[] keys, TrustManager[] trust, SecureRandom random) {}

    @Override
    protected SSLSocketFactory engineGetSocketFactory() {
        return empty.getSocketFactory();
    }

    @Override
    protected SSLServerSocketFactory engineGetServerSocketFactory() {
        return empty.getServerSocketFactory();
    }

    @Override
    protected SSLSessionContext engineGetServerSessionContext() {
        return empty.getServerSessionContext();
    }

    @Override
    protected SSLSessionContext engineGetClientSessionContext() {
        return empty.getClientSessionContext();
    }
}
