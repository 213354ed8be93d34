package org.favorgrid.protocol;

/** A blob in a cache, with the owner for whom it is kept. See {@link JobId#owner}. */
public record CachedBlob(String owner, Blob blob) {}
