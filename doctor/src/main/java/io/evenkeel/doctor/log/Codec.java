package io.evenkeel.doctor.log;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import com.ning.compress.lzf.LZFInputStream;
import com.ning.compress.lzf.util.ChunkDecoderFactory;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.HexFormat;
import java.util.stream.Stream;
import java.util.zip.GZIPInputStream;
import net.jpountz.lz4.LZ4BlockInputStream;
import net.jpountz.lz4.LZ4Factory;
import net.jpountz.xxhash.XXHashFactory;
import org.xerial.snappy.SnappyInputStream;

/** The formats in which logs are compressed, each known by the bytes that it starts with. */
enum Codec {
  ZSTD("28b52ffd"),
  LZ4("4c5a34426c6f636b"),
  SNAPPY("82534e41505059"),
  LZF("5a56"),
  GZIP("1f8b"),
  NONE("");

  private static final int LONGEST_MAGIC = 8;
  private static final int BUFFER_BYTES = 1 << 16;

  /** The seed of lz4-java's block checksums, which Spark keeps. */
  private static final int LZ4_SEED = 0x9747b28c;

  private final String magic;

  Codec(String magic) {
    this.magic = magic;
  }

  static InputStream decompress(InputStream file) throws IOException {
    InputStream in = new BufferedInputStream(file, BUFFER_BYTES);
    in.mark(LONGEST_MAGIC);
    String start = HexFormat.of().formatHex(in.readNBytes(LONGEST_MAGIC));
    in.reset();
    Codec codec =
        Stream.of(values()).filter(any -> start.startsWith(any.magic)).findFirst().orElseThrow();
    return switch (codec) {
      case ZSTD -> new ZstdInputStreamNoFinalizer(in);
      // The decompressor in plain Java, which a damaged block cannot lead out of its buffer.
      case LZ4 ->
          new LZ4BlockInputStream(
              in,
              LZ4Factory.safeInstance().fastDecompressor(),
              XXHashFactory.safeInstance().newStreamingHash32(LZ4_SEED).asChecksum(),
              false);
      case SNAPPY -> new SnappyInputStream(in, Lines.MAX_LINE_BYTES);
      case LZF -> new LZFInputStream(ChunkDecoderFactory.safeInstance(), in);
      case GZIP -> new GZIPInputStream(in, BUFFER_BYTES);
      case NONE -> in;
    };
  }
}
