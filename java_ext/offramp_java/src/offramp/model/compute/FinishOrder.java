package offramp.model.compute;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.function.Consumer;
import offramp.model.workload.Part;

/**
 * The parts on a shared processor, by their marks. Of equal marks, the earlier to join ends first.
 *
 * <p>Parts join a heap, which stays quick however many there are. They move to a sorted list only
 * when all of them are visited, because sums over them must always be made in the same order.
 */
final class FinishOrder {
  private static final Comparator<Part> LAST_FIRST =
      (one, other) -> Double.compare(other.markGi, one.markGi);

  /** The next to finish is last. All of these joined before any in the heap. */
  private final List<Part> sorted = new ArrayList<>();
  private final Queue<Part> heap = new PriorityQueue<>(1, FinishOrder::compare);
  private int joined;

  private static int compare(Part one, Part other) {
    return one.markGi == other.markGi ? Integer.compare(one.joined, other.joined)
                                      : Double.compare(one.markGi, other.markGi);
  }

  int size() {
    return sorted.size() + heap.size();
  }

  void add(Part part) {
    part.joined = joined++;
    heap.add(part);
  }

  private boolean firstIsInHeap() {
    return sorted.isEmpty()
        || !heap.isEmpty() && heap.element().markGi < sorted.get(sorted.size() - 1).markGi;
  }

  /** The next to finish, or null. */
  Part first() {
    return firstIsInHeap() ? heap.peek() : sorted.get(sorted.size() - 1);
  }

  Part removeFirst() {
    return firstIsInHeap() ? heap.remove() : sorted.remove(sorted.size() - 1);
  }

  /** Returns whether the part was here. */
  boolean remove(Part part) {
    return heap.remove(part) || sorted.remove(part);
  }

  /** All parts, with the next to finish last. */
  List<Part> lastFirst() {
    if (!heap.isEmpty()) {
      Collections.reverse(sorted);
      while (!heap.isEmpty()) {
        sorted.add(heap.remove());
      }
      Collections.reverse(sorted);
      sorted.sort(LAST_FIRST);
    }
    return sorted;
  }

  /** Gives each part a new mark, in the order of {@link #lastFirst}. */
  void changeMarks(Consumer<Part> change) {
    lastFirst().forEach(change);
    sorted.sort(LAST_FIRST);
  }
}
