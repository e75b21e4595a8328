package offramp.gateway;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.nio.FloatBuffer;
import java.nio.IntBuffer;
import java.nio.LongBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import offramp.model.Settings;

/** The arrays in the mapped file, found by name in the layout that Python defines. */
public final class SharedArrays {
  private final ByteBuffer memory;
  private final Settings layout;

  public SharedArrays(String file, Settings layout) throws IOException {
    this.layout = layout;
    try (FileChannel channel =
             FileChannel.open(Path.of(file), StandardOpenOption.READ, StandardOpenOption.WRITE)) {
      memory = channel.map(FileChannel.MapMode.READ_WRITE, 0, channel.size());
    }
  }

  /** The length of a named axis. */
  public int size(String axis) {
    return layout.count("sizes." + axis);
  }

  private ByteBuffer slice(String name, String type) {
    Settings array = layout.section(name);
    if (!array.text("type").equals(type)) {
      throw new IllegalArgumentException(name + " holds " + array.text("type") + ", not " + type);
    }
    return memory.slice(array.count("offset"), array.count("bytes")).order(ByteOrder.nativeOrder());
  }

  public DoubleBuffer doubles(String name) {
    return slice(name, "float64").asDoubleBuffer();
  }

  public FloatBuffer floats(String name) {
    return slice(name, "float32").asFloatBuffer();
  }

  public IntBuffer ints(String name) {
    return slice(name, "int32").asIntBuffer();
  }

  public LongBuffer longs(String name) {
    return slice(name, "int64").asLongBuffer();
  }

  /** An array of longs as its bytes, for atomic access. */
  ByteBuffer words(String name) {
    return slice(name, "int64");
  }

  public ByteBuffer flags(String name) {
    return slice(name, "bool");
  }
}
