package offramp.model.mobility;

import java.nio.DoubleBuffer;
import java.nio.IntBuffer;

/**
 * Recorded positions, by vehicle and then by time, which starts at 0. A vehicle's samples run from
 * its entry in {@code first} to the next entry. {@code leavesS} ends each sample's stay on the
 * road.
 */
public record Trace(
    IntBuffer first, DoubleBuffer timeS, DoubleBuffer xM, DoubleBuffer yM, DoubleBuffer leavesS) {
  int vehicles() {
    return first.limit() - 1;
  }

  /** The vehicle's last sample up to that time, or -1. {@code guess} is one of its own, or -1. */
  int sampleAt(int vehicle, double atS, int guess) {
    int low = first.get(vehicle);
    int high = first.get(vehicle + 1);
    if (guess >= 0 && timeS.get(guess) <= atS) {
      low = guess;
      high = guess + 2 < high && timeS.get(guess + 2) > atS ? guess + 2 : high;
    } else if (timeS.get(low) > atS) {
      return -1;
    }
    while (high - low > 1) {
      int middle = (low + high) >>> 1;
      if (timeS.get(middle) <= atS) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Whether the vehicle stays on the road from this sample to the next. */
  boolean continues(int sample) {
    return leavesS.get(sample) > timeS.get(sample);
  }
}
