package offramp.model.mobility;

import java.util.Arrays;
import java.util.SplittableRandom;
import offramp.model.Clock;
import offramp.model.Range;
import offramp.model.Settings;

/** Replays a stretch of a trace. Vehicles move in straight lines between their samples. */
public final class TraceRoad implements Road {
  private static final int NOBODY = -1;

  private final Trace trace;
  private final Area area;
  private final double endS;
  private final Range startS;
  private final double episodeS;
  private final boolean shuffled;

  public TraceRoad(Trace trace, Settings from, double episodeS) {
    this.trace = trace;
    this.episodeS = episodeS;
    double[] boxM = from.numbers("bounds_m");
    area = new Area(boxM[0], boxM[1], boxM[2] - boxM[0], boxM[3] - boxM[1], false);
    endS = from.number("duration_s");
    startS = from.range("start_s");
    shuffled = from.flag("shuffled");
  }

  @Override
  public Area area() {
    return area;
  }

  @Override
  public double[] anyPlaceM(SplittableRandom random) {
    int sample = random.nextInt(trace.timeS().limit());
    return new double[] {trace.xM().get(sample), trace.yM().get(sample)};
  }

  @Override
  public Mobility traffic(int vehicles, SplittableRandom random) {
    double fromS = startS.draw(random);
    int[] cast = seenFrom(fromS, vehicles);
    for (int vehicle = 0; shuffled && vehicle < vehicles; vehicle++) {
      int other = random.nextInt(vehicle, cast.length);
      int picked = cast[other];
      cast[other] = cast[vehicle];
      cast[vehicle] = picked;
    }
    return new Replay(fromS, Arrays.copyOf(cast, vehicles));
  }

  /** The trace's vehicles that are on the road in this episode, padded to {@code least}. */
  private int[] seenFrom(double fromS, int least) {
    int[] seen = new int[Math.max(least, trace.vehicles())];
    Arrays.fill(seen, NOBODY);
    int count = 0;
    for (int vehicle = 0; vehicle < trace.vehicles(); vehicle++) {
      int last = trace.sampleAt(vehicle, fromS + episodeS, -1);
      if (last >= 0 && trace.leavesS().get(last) >= fromS) {
        seen[count++] = vehicle;
      }
    }
    return Arrays.copyOf(seen, Math.max(least, count));
  }

  /** Whoever is on the road when the trace ends stops there, so that the last tasks can finish. */
  private final class Replay implements Mobility {
    private final double fromS;
    /** The trace's vehicle that each of the episode's vehicles follows. */
    private final int[] cast;
    private final int[] lastSample;

    Replay(double fromS, int[] cast) {
      this.fromS = fromS;
      this.cast = cast;
      lastSample = new int[cast.length];
      Arrays.fill(lastSample, -1);
    }

    @Override
    public void locate(int vehicle, double timeS, Place into) {
      double atS = Math.min(fromS + timeS, endS);
      int sample = cast[vehicle] == NOBODY
          ? -1
          : trace.sampleAt(cast[vehicle], atS + Clock.SLACK_S, lastSample[vehicle]);
      lastSample[vehicle] = sample;
      if (sample < 0 || atS - Clock.SLACK_S > trace.leavesS().get(sample)) {
        into.setOffRoad();
        return;
      }
      // At the last sample of a stay, a vehicle still has the velocity that brought it there.
      int leg = trace.continues(sample) ? sample : sample - 1;
      double vxMps = 0;
      double vyMps = 0;
      if (leg >= 0 && trace.continues(leg) && atS < endS) {
        double legS = trace.timeS().get(leg + 1) - trace.timeS().get(leg);
        vxMps = (trace.xM().get(leg + 1) - trace.xM().get(leg)) / legS;
        vyMps = (trace.yM().get(leg + 1) - trace.yM().get(leg)) / legS;
      }
      double sinceS = atS - trace.timeS().get(sample);
      double leavesS = trace.leavesS().get(sample);
      into.set(trace.xM().get(sample) + vxMps * sinceS, trace.yM().get(sample) + vyMps * sinceS,
          vxMps, vyMps, leavesS < endS ? leavesS - fromS : Double.POSITIVE_INFINITY);
    }
  }
}
