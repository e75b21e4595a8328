package offramp.model.compute;

import java.util.Arrays;
import java.util.function.Consumer;
import offramp.model.workload.Part;

/**
 * A server's parts, in the order in which they were added. A part that leaves makes a hole, so its
 * removal takes no longer when there are thousands. A part is on one roster at a time.
 */
public final class Roster {
  private static final Part[] NONE = {};
  private static final int LEAST_ROOM = 8;

  private Part[] places = NONE;
  /** The places from here on are free. */
  private int end;
  private int size;

  public int size() {
    return size;
  }

  public void add(Part part) {
    if (end == places.length) {
      closeHoles();
    }
    append(part);
    size++;
  }

  private void append(Part part) {
    part.rosterPlace = end;
    places[end++] = part;
  }

  /** Also leaves at least as many free places as there are parts. */
  private void closeHoles() {
    int used = end;
    end = 0;
    for (int place = 0; place < used; place++) {
      if (places[place] != null) {
        append(places[place]);
      }
    }
    Arrays.fill(places, end, used, null);
    if (2 * size >= places.length) {
      places = Arrays.copyOf(places, Math.max(LEAST_ROOM, 2 * size));
    }
  }

  /** Does nothing if the part has already left. */
  public void remove(Part part) {
    if (part.rosterPlace < end && places[part.rosterPlace] == part) {
      places[part.rosterPlace] = null;
      end = --size == 0 ? 0 : end;
    }
  }

  public void forEach(Consumer<Part> visit) {
    for (int place = 0; place < end; place++) {
      if (places[place] != null) {
        visit.accept(places[place]);
      }
    }
  }
}
