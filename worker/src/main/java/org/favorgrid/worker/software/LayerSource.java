package org.favorgrid.worker.software;

import org.favorgrid.store.Blobs;
import org.favorgrid.store.TransferMeter;

/** Where one job's layers come from, and the meter that counts their bytes as they arrive. */
public record LayerSource(Blobs.Source blobs, TransferMeter meter) {}
