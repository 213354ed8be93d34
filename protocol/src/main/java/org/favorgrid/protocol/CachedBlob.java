package org.favorgrid.protocol;

/** A blob on one owner's shelf of a cache. See {@link JobId#owner}. */
public record CachedBlob(String owner, Blob blob) {}
