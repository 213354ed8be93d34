package org.favorgrid.transport.link;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.Flow;
import org.favorgrid.transport.tunnel.Futures;
import org.jspecify.annotations.Nullable;

/** Feeds the body of a GET to its download, no faster than that is read. */
final class DownloadSubscriber implements Flow.Subscriber<List<ByteBuffer>> {
    static final String BROKEN = "the transfer broke off";

    private final BlobDownload download;
    private volatile Flow.@Nullable Subscription subscription;

    DownloadSubscriber(BlobDownload download) {
        this.download = download;
    }

    @Override
    public void onSubscribe(Flow.Subscription body) {
        subscription = body;
        body.request(1);
    }

    @Override
    public void onNext(List<ByteBuffer> buffers) {
        Flow.Subscription body = Objects.requireNonNull(subscription);
        Futures.when(download.offer(buffers), (nothing, failure) -> {
            if (download.over().isCompletedExceptionally()) {
                body.cancel();
            } else {
                body.request(1);
            }
        });
    }

    @Override
    public void onError(Throwable error) {
        download.fail(BROKEN);
    }

    @Override
    public void onComplete() {
        download.finish();
    }
}
