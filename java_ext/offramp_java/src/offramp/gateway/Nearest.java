package offramp.gateway;

/** Keeps the nearest of the ids that it is offered, in the order they were offered. */
final class Nearest {
  private final int[] ids;
  private final double[] distancesM;
  private int size;

  Nearest(int room) {
    ids = new int[room];
    distancesM = new double[room];
  }

  void clear() {
    size = 0;
  }

  void offer(int id, double distanceM) {
    if (size < ids.length || dropFartherThan(distanceM)) {
      ids[size] = id;
      distancesM[size++] = distanceM;
    }
  }

  private boolean dropFartherThan(double distanceM) {
    int farthest = 0;
    for (int index = 1; index < size; index++) {
      farthest = distancesM[index] >= distancesM[farthest] ? index : farthest;
    }
    if (distancesM[farthest] <= distanceM) {
      return false;
    }
    size--;
    System.arraycopy(ids, farthest + 1, ids, farthest, size - farthest);
    System.arraycopy(distancesM, farthest + 1, distancesM, farthest, size - farthest);
    return true;
  }

  int size() {
    return size;
  }

  int id(int index) {
    return ids[index];
  }

  double distanceM(int index) {
    return distancesM[index];
  }
}
