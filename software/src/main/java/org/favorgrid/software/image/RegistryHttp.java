package org.favorgrid.software.image;

import com.google.api.client.http.HttpTransport;
import com.google.api.client.http.apache.v2.ApacheHttpTransport;
import com.google.cloud.tools.jib.api.LogEvent;
import com.google.cloud.tools.jib.http.FailoverHttpClient;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.commons.io.input.ProxyInputStream;
import org.apache.commons.lang3.StringUtils;
import org.apache.http.HttpHost;
import org.apache.http.HttpRequestInterceptor;
import org.apache.http.HttpResponse;
import org.apache.http.HttpResponseInterceptor;
import org.apache.http.auth.AuthScope;
import org.apache.http.auth.UsernamePasswordCredentials;
import org.apache.http.conn.routing.HttpRoute;
import org.apache.http.entity.BasicHttpEntity;
import org.apache.http.impl.client.BasicCredentialsProvider;
import org.apache.http.impl.client.HttpClients;
import org.favorgrid.base.Require;
import org.favorgrid.base.net.ProxySettings;

/**
 * The connections of one pull. Only loopback addresses are spoken to without TLS, whatever a registry redirects to; the user's proxy
 * is used for all others; and no answer is endless.
 */
final class RegistryHttp implements Closeable {
    private final ProxySettings proxies;
    private final BasicCredentialsProvider proxyCredentials = new BasicCredentialsProvider();
    private final HttpTransport transport;
    private volatile long answerBytes = ImageDocuments.MAX_BYTES;

    RegistryHttp(Map<String, String> environment) {
        proxies = ProxySettings.of(environment);
        transport = new ApacheHttpTransport(HttpClients.custom()
                .setMaxConnPerRoute(2 * RegistryImage.LAYERS_AT_ONCE)
                .disableRedirectHandling()
                .disableCookieManagement()
                .disableContentCompression()
                .setDefaultCredentialsProvider(proxyCredentials)
                .setRoutePlanner((host, request, context) -> route(host))
                .addInterceptorLast(
                        (HttpRequestInterceptor) (request, context) -> request.setHeader("Accept-Encoding", "identity"))
                .addInterceptorLast((HttpResponseInterceptor) (response, context) -> limit(response))
                .build());
    }

    /** Jib's public constructor allows no other transport, and tries an unreachable registry for a minute. */
    FailoverHttpClient client(String registry) {
        boolean mayBePlain = isLoopback(StringUtils.substringBefore(registry, ':'));
        Consumer<LogEvent> quiet = event -> {};
        Supplier<HttpTransport> own = () -> transport;
        try {
            var constructor = FailoverHttpClient.class.getDeclaredConstructor(
                    boolean.class, boolean.class, Consumer.class, Supplier.class, Supplier.class, boolean.class);
            constructor.setAccessible(true);
            return constructor.newInstance(mayBePlain, mayBePlain, quiet, own, own, false);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError("this version of Jib has another constructor", e);
        }
    }

    /** From now on, answers may be as large as this layer. */
    void allow(long layerBytes) {
        answerBytes = Math.max(answerBytes, layerBytes);
    }

    /** Also ends the transfers that are under way. */
    @Override
    public void close() throws IOException {
        transport.shutdown();
    }

    HttpRoute route(HttpHost given) {
        boolean secure = given.getSchemeName().equals("https");
        var host = new HttpHost(given.getHostName(), port(given), given.getSchemeName());
        if (isLoopback(host.getHostName())) {
            return new HttpRoute(host, null, secure);
        }
        Require.that(
                secure,
                "its registry leads to " + host.getHostName()
                        + " without TLS, which is allowed only on this machine. Ask who runs the registry, or name an archive");
        return proxy(host)
                .map(proxy -> new HttpRoute(host, null, proxy, true))
                .orElseGet(() -> new HttpRoute(host, null, true));
    }

    private Optional<HttpHost> proxy(HttpHost host) {
        return proxies.proxyFor(host.getHostName(), host.getPort()).map(proxy -> {
            var hop = new HttpHost(proxy.host(), proxy.port());
            if (!proxy.login().isEmpty()) {
                proxyCredentials.setCredentials(
                        new AuthScope(hop),
                        new UsernamePasswordCredentials(
                                StringUtils.substringBefore(proxy.login(), ':'),
                                StringUtils.substringAfter(proxy.login(), ':')));
            }
            return hop;
        });
    }

    private static int port(HttpHost host) {
        return host.getPort() > 0 ? host.getPort() : host.getSchemeName().equals("https") ? 443 : 80;
    }

    private static boolean isLoopback(String host) {
        return host.matches("localhost|127(\\.[0-9]{1,3}){3}|\\[::1]");
    }

    /** The new body has no encoding, so that nothing is expanded after it has been counted. */
    private void limit(HttpResponse response) throws IOException {
        if (response.getEntity() != null) {
            var limited = new BasicHttpEntity();
            limited.setContentLength(response.getEntity().getContentLength());
            limited.setContent(new LimitedBody(response.getEntity().getContent(), answerBytes));
            response.setEntity(limited);
        }
    }

    private static final class LimitedBody extends ProxyInputStream {
        private long left;

        LimitedBody(InputStream body, long limit) {
            super(body);
            left = limit;
        }

        @Override
        protected void afterRead(int count) {
            left -= Math.max(0, count);
            Require.that(left >= 0, ImageDocuments.TOO_LARGE);
        }

        /** Does not read the rest, as the library would. */
        @Override
        public void close() {}
    }
}
