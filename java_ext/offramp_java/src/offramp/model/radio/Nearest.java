package offramp.model.radio;

/** Keeps the nearest of the ids that it is offered, in order of id. Ties go to the lowest. */
public final class Nearest {
  private final int[] ids;
  private final double[] distancesM;
  private int size;

  public Nearest(int room) {
    ids = new int[room];
    distancesM = new double[room];
  }

  void clear() {
    size = 0;
  }

  void offer(int id, double distanceM) {
    if (size < ids.length || dropFartherThan(id, distanceM)) {
      int at = size++;
      for (; at > 0 && ids[at - 1] > id; at--) {
        ids[at] = ids[at - 1];
        distancesM[at] = distancesM[at - 1];
      }
      ids[at] = id;
      distancesM[at] = distanceM;
    }
  }

  int farthest() {
    int farthest = 0;
    for (int index = 1; index < size; index++) {
      farthest = distancesM[index] >= distancesM[farthest] ? index : farthest;
    }
    return farthest;
  }

  private boolean dropFartherThan(int id, double distanceM) {
    int farthest = farthest();
    if (distancesM[farthest] < distanceM
        || distancesM[farthest] == distanceM && ids[farthest] < id) {
      return false;
    }
    size--;
    System.arraycopy(ids, farthest + 1, ids, farthest, size - farthest);
    System.arraycopy(distancesM, farthest + 1, distancesM, farthest, size - farthest);
    return true;
  }

  public int size() {
    return size;
  }

  public int id(int index) {
    return ids[index];
  }

  public double distanceM(int index) {
    return distancesM[index];
  }
}
