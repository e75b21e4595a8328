package offramp.engine;

import java.util.Arrays;
import offramp.model.workload.Part;

/**
 * A queue of events, by time and then by rank. It is a heap of plain arrays: one of objects would
 * miss the processor's cache at each comparison, once a road has thousands of vehicles.
 */
final class Events {
  private static final int CHILDREN = 4;
  private static final int FIRST_ROOM = 16;

  private double[] timesS = new double[FIRST_ROOM];
  private long[] ranks = new long[FIRST_ROOM];
  private Part[] parts = new Part[FIRST_ROOM];
  private int size;

  void clear() {
    Arrays.fill(parts, 0, size, null);
    size = 0;
  }

  /** Whether there is an event up to and including that time. */
  boolean anyBy(double timeS) {
    return size > 0 && timesS[0] <= timeS;
  }

  double firstTimeS() {
    return timesS[0];
  }

  long firstRank() {
    return ranks[0];
  }

  Part firstPart() {
    return parts[0];
  }

  private boolean comesBefore(int place, double timeS, long rank) {
    return timesS[place] < timeS || timesS[place] == timeS && ranks[place] < rank;
  }

  private void put(int place, double timeS, long rank, Part part) {
    timesS[place] = timeS;
    ranks[place] = rank;
    parts[place] = part;
  }

  private void move(int from, int to) {
    put(to, timesS[from], ranks[from], parts[from]);
  }

  void add(double timeS, long rank, Part part) {
    if (size == timesS.length) {
      timesS = Arrays.copyOf(timesS, 2 * size);
      ranks = Arrays.copyOf(ranks, 2 * size);
      parts = Arrays.copyOf(parts, 2 * size);
    }
    int place = size++;
    while (place > 0 && !comesBefore((place - 1) / CHILDREN, timeS, rank)) {
      move((place - 1) / CHILDREN, place);
      place = (place - 1) / CHILDREN;
    }
    put(place, timeS, rank, part);
  }

  void removeFirst() {
    int last = --size;
    int place = 0;
    while (CHILDREN * place + 1 < size) {
      int child = earliestFrom(CHILDREN * place + 1);
      if (!comesBefore(child, timesS[last], ranks[last])) {
        break;
      }
      move(child, place);
      place = child;
    }
    move(last, place);
    parts[last] = null;
  }

  /** Among the children of one event. */
  private int earliestFrom(int first) {
    int earliest = first;
    for (int child = first + 1; child < Math.min(first + CHILDREN, size); child++) {
      earliest = comesBefore(child, timesS[earliest], ranks[earliest]) ? child : earliest;
    }
    return earliest;
  }
}
