package io.evenkeel.spark.interop;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Serializable;
import java.nio.ByteBuffer;
import org.apache.spark.serializer.DeserializationStream;
import org.apache.spark.serializer.SerializationStream;
import org.apache.spark.serializer.Serializer;
import org.apache.spark.serializer.SerializerInstance;
import org.apache.spark.unsafe.Platform;
import org.jspecify.annotations.Nullable;
import scala.reflect.ClassTag;

/**
 * Writes each {@link ShuffleRecord} as a length, its index and its bytes. It reads the bytes back
 * into the start of an array that the next record overwrites, and the index into the array's end.
 * There is no stream header and no state between records, so Spark may reorder records and
 * concatenate blocks.
 *
 * <p>Spark reacts to the exact type of an {@link IOException}, and Scala declares none, so they are
 * rethrown unwrapped.
 */
final class RecordSerializer extends Serializer implements Serializable {
  private static final long serialVersionUID = 1;

  @Override
  public SerializerInstance newInstance() {
    return new Instance();
  }

  @Override
  public boolean supportsRelocationOfSerializedObjects() {
    return true;
  }

  /** The {@link ShuffleRecord#index} of a record that has been read. */
  static int getRecordIndex(byte[] record) {
    return ByteBuffer.wrap(record).getInt(record.length - Integer.BYTES);
  }

  private interface Io {
    void run() throws IOException;
  }

  private static void rethrowing(Io action) {
    try {
      action.run();
    } catch (IOException e) {
      Platform.throwException(e);
    }
  }

  private static final class Instance extends SerializerInstance {
    private byte[] buffer = new byte[0];

    @Override
    public SerializationStream serializeStream(OutputStream out) {
      return new Writer(new DataOutputStream(out));
    }

    @Override
    public DeserializationStream deserializeStream(InputStream in) {
      return new Reader(new DataInputStream(in));
    }

    @Override
    public <T> ByteBuffer serialize(T value, ClassTag<T> tag) {
      throw new UnsupportedOperationException("Only streams are serialized");
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassTag<T> tag) {
      throw new UnsupportedOperationException("Only streams are deserialized");
    }

    @Override
    public <T> T deserialize(ByteBuffer bytes, ClassLoader loader, ClassTag<T> tag) {
      return deserialize(bytes, tag);
    }

    private final class Reader extends DeserializationStream {
      private final DataInputStream in;

      Reader(DataInputStream in) {
        this.in = in;
      }

      @Override
      public <T> @Nullable T readKey(ClassTag<T> tag) {
        return null;
      }

      @Override
      @SuppressWarnings("unchecked") // Spark's tag is Any.
      public <T> T readObject(ClassTag<T> tag) {
        rethrowing(this::readRecord);
        return (T) buffer;
      }

      /** Spark takes any EOFException for the block's end, so a cut record must not raise one. */
      private void readRecord() throws IOException {
        int first = in.read();
        if (first < 0) {
          throw new EndOfBlock();
        }
        try {
          int length = first << 24 | in.readUnsignedByte() << 16 | in.readUnsignedShort();
          if (buffer.length < length + Integer.BYTES) {
            buffer = new byte[Math.max(length + Integer.BYTES, 2 * buffer.length)];
          }
          in.readFully(buffer, buffer.length - Integer.BYTES, Integer.BYTES);
          in.readFully(buffer, 0, length);
        } catch (EOFException e) {
          throw new IOException("A shuffle block ends in the middle of a batch", e);
        }
      }

      @Override
      public void close() {
        rethrowing(in::close);
      }
    }
  }

  /** Ends every block, so it does without the cost of a stack trace. */
  private static final class EndOfBlock extends EOFException {
    private static final long serialVersionUID = 1;

    @Override
    public synchronized Throwable fillInStackTrace() {
      return this;
    }
  }

  private static final class Writer extends SerializationStream {
    private final DataOutputStream out;

    Writer(DataOutputStream out) {
      this.out = out;
    }

    @Override
    public <T> SerializationStream writeKey(T partition, ClassTag<T> tag) {
      return this;
    }

    @Override
    public <T> SerializationStream writeObject(T value, ClassTag<T> tag) {
      ShuffleRecord record = (ShuffleRecord) value;
      rethrowing(() -> {
        out.writeInt(record.bytes().length);
        out.writeInt(record.index());
        out.write(record.bytes());
      });
      return this;
    }

    @Override
    public void flush() {
      rethrowing(out::flush);
    }

    @Override
    public void close() {
      rethrowing(out::close);
    }
  }
}
