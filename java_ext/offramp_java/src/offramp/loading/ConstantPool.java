package offramp.loading;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** The constants of a class file, as chapter 4.4 of the JVM specification lays them out. */
final class ConstantPool {
  private static final int COUNT_AT = 8;
  private static final byte TEXT = 1;
  private static final byte LONG = 5;
  private static final byte DOUBLE = 6;
  private static final byte CLASS = 7;
  private static final byte METHOD = 10;
  private static final byte NAME_AND_TYPE = 12;
  /** By tag. That of a text leaves out its letters. */
  private static final int[] SIZES = {
      0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5, 5, 5, 0, 0, 4, 3, 5, 5, 3, 3};

  /** All that follows the constants, with the methods' instructions. It may be changed. */
  final byte[] rest;
  private final byte[] head;
  private final List<byte[]> entries = new ArrayList<>(List.of(new byte[0]));

  ConstantPool(byte[] file) {
    head = Arrays.copyOf(file, COUNT_AT);
    int at = COUNT_AT + 2;
    while (entries.size() < number(file, COUNT_AT)) {
      byte tag = file[at];
      int end = at + SIZES[tag] + (tag == TEXT ? number(file, at + 1) : 0);
      entries.add(Arrays.copyOfRange(file, at, end));
      if (tag == LONG || tag == DOUBLE) {
        entries.add(new byte[0]);
      }
      at = end;
    }
    rest = Arrays.copyOfRange(file, at, file.length);
  }

  static int number(byte[] bytes, int at) {
    return ByteBuffer.wrap(bytes).getChar(at);
  }

  int size() {
    return entries.size();
  }

  private boolean is(int index, byte tag) {
    return index < size() && entries.get(index).length > 0 && entries.get(index)[0] == tag;
  }

  /** One letter for each byte, so that any text is written back as it was. */
  private String text(int index) {
    byte[] entry = entries.get(index);
    return new String(entry, 3, entry.length - 3, StandardCharsets.ISO_8859_1);
  }

  private static byte[] textEntry(String text) {
    return ByteBuffer.allocate(3 + text.length())
        .put(TEXT)
        .putChar((char) text.length())
        .put(text.getBytes(StandardCharsets.ISO_8859_1))
        .array();
  }

  private int link(int index, int which) {
    return number(entries.get(index), 1 + 2 * which);
  }

  /** As in {@code java/lang/Math.random()D}; empty for a constant that is no method. */
  String method(int index) {
    if (!is(index, METHOD)) {
      return "";
    }
    int member = link(index, 1);
    return text(link(link(index, 0), 0)) + "." + text(link(member, 0)) + text(link(member, 1));
  }

  void replaceInTexts(String from, String to) {
    for (int index = 1; index < size(); index++) {
      if (is(index, TEXT) && text(index).contains(from)) {
        entries.set(index, textEntry(text(index).replace(from, to)));
      }
    }
  }

  private int add(byte[] entry) {
    entries.add(entry);
    return size() - 1;
  }

  private int add(byte tag, int... links) {
    ByteBuffer entry = ByteBuffer.allocate(1 + 2 * links.length).put(tag);
    Arrays.stream(links).forEach(link -> entry.putChar((char) link));
    return add(entry.array());
  }

  int addMethod(String owner, String name, String type) {
    return add(METHOD, add(CLASS, add(textEntry(owner))),
        add(NAME_AND_TYPE, add(textEntry(name)), add(textEntry(type))));
  }

  /** Makes a method's constant name the method of the same name in another class. */
  void moveMethod(int index, String owner) {
    ByteBuffer.wrap(entries.get(index)).putChar(1, (char) add(CLASS, add(textEntry(owner))));
  }

  byte[] classFile() {
    ByteArrayOutputStream file = new ByteArrayOutputStream();
    file.writeBytes(head);
    file.writeBytes(ByteBuffer.allocate(2).putChar((char) size()).array());
    entries.forEach(file::writeBytes);
    file.writeBytes(rest);
    return file.toByteArray();
  }
}
