package io.evenkeel.spark.interop;

/**
 * An encoded batch on its way into a shuffle.
 *
 * @param index the number of records that the map task has sent to {@code partition} before it
 * @param checksum what it adds to the partition's sum of row hashes, or zero without checksums
 */
@SuppressWarnings("ArrayRecordComponent") // Passed along, and never compared.
public record ShuffleRecord(int partition, int index, int rows, byte[] bytes, long checksum) {}
