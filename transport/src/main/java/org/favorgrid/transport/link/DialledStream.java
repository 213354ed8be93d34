package org.favorgrid.transport.link;

import static java.util.Objects.requireNonNull;

import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.favorgrid.transport.tunnel.ByteStream;
import org.favorgrid.transport.tunnel.Futures;
import org.favorgrid.transport.tunnel.PushedStream;
import org.jspecify.annotations.Nullable;

/** A WebSocket to a relay as a stream of bytes, on the side that dialled. */
final class DialledStream extends PushedStream implements WebSocket.Listener {
    private volatile @Nullable WebSocket socket;

    ByteStream opened(WebSocket opened) {
        socket = opened;
        return this;
    }

    @Override
    public CompletableFuture<Void> write(ByteBuffer bytes) {
        return requireNonNull(socket).sendBinary(bytes, true).thenAccept(sent -> {});
    }

    @Override
    public void finish() {
        Futures.when(requireNonNull(socket).sendClose(WebSocket.NORMAL_CLOSURE, ""), (sent, failure) -> {
            if (failure != null) {
                close();
            }
        });
    }

    @Override
    public void close() {
        requireNonNull(socket).abort();
        end();
    }

    @Override
    public @Nullable CompletionStage<?> onBinary(WebSocket source, ByteBuffer data, boolean last) {
        Futures.when(push(data), (nothing, failure) -> source.request(1));
        return null;
    }

    @Override
    public @Nullable CompletionStage<?> onClose(WebSocket source, int status, String reason) {
        end();
        return null;
    }

    @Override
    public void onError(WebSocket source, Throwable error) {
        end();
    }
}
