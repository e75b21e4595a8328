package offramp.model;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** Values that Python has validated, as {@code dotted.key=value} lines. */
public final class Settings {
  private final Properties values;
  private final String prefix;

  private Settings(Properties values, String prefix) {
    this.values = values;
    this.prefix = prefix;
  }

  public static Settings parse(String lines) {
    Properties values = new Properties();
    try {
      values.load(new StringReader(lines));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return new Settings(values, "");
  }

  public Settings section(String key) {
    return new Settings(values, prefix + key + ".");
  }

  /** Reads the sections under a key, which are numbered from 0. */
  public <T> List<T> list(String key, Function<Settings, T> read) {
    return IntStream.range(0, count(key))
        .mapToObj(index -> read.apply(section(key + "." + index)))
        .toList();
  }

  /** False for a value or a section that is switched off. */
  public boolean has(String key) {
    return values.containsKey(prefix + key);
  }

  public String text(String key) {
    if (!has(key)) {
      throw new IllegalArgumentException("no setting " + prefix + key);
    }
    return values.getProperty(prefix + key);
  }

  public double number(String key) {
    return Double.parseDouble(text(key));
  }

  public double numberOr(String key, double otherwise) {
    return has(key) ? number(key) : otherwise;
  }

  public int count(String key) {
    return Integer.parseInt(text(key));
  }

  public boolean flag(String key) {
    return Boolean.parseBoolean(text(key));
  }

  public double[] numbers(String key) {
    return Arrays.stream(text(key).split(",")).mapToDouble(Double::parseDouble).toArray();
  }

  public int[] counts(String key) {
    return Arrays.stream(numbers(key)).mapToInt(number -> (int) number).toArray();
  }

  /** Every value of this section, by its key. */
  public Map<String, String> texts() {
    return values.stringPropertyNames()
        .stream()
        .filter(key -> key.startsWith(prefix))
        .collect(Collectors.toMap(key -> key.substring(prefix.length()), values::getProperty));
  }

  public Range range(String key) {
    double[] ends = numbers(key);
    return new Range(ends[0], ends[1]);
  }
}
