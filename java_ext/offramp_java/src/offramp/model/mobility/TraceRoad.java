package offramp.model.mobility;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import offramp.model.Clock;
import offramp.model.Settings;

/** Replays a stretch of a trace. Vehicles move in straight lines between their samples. */
public final class TraceRoad implements Road {
  /** More than Python's, so each start that it allows has all the vehicles that it counted. */
  private static final double SLACK_S = 1e-5;

  private final Trace trace;
  private final Area area;
  private final double endS;
  private final Starts training;
  private final Starts evaluation;
  private final double slotS;
  private final double episodeS;
  private final boolean shuffled;

  public TraceRoad(Trace trace, Settings from, int slots, double slotS) {
    this.trace = trace;
    this.slotS = slotS;
    episodeS = slots * slotS;
    double[] boxM = from.numbers("bounds_m");
    area = new Area(boxM[0], boxM[1], boxM[2] - boxM[0], boxM[3] - boxM[1], false);
    endS = from.number("duration_s");
    training = new Starts(from.numbers("training_starts_s"));
    evaluation = new Starts(from.numbers("evaluation_starts_s"));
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
  public Mobility traffic(int vehicles, boolean heldOut, SplittableRandom random) {
    double fromS = (heldOut ? evaluation : training).draw(random);
    int[] cast =
        IntStream.range(0, trace.vehicles()).filter(one -> takesPart(one, fromS)).toArray();
    for (int vehicle = 0; shuffled && vehicle < vehicles; vehicle++) {
      int other = random.nextInt(vehicle, cast.length);
      int picked = cast[other];
      cast[other] = cast[vehicle];
      cast[vehicle] = picked;
    }
    return new Replay(fromS, Arrays.copyOf(cast, vehicles));
  }

  /** Whether the vehicle is on the road for a slot's length, in an episode that starts then. */
  private boolean takesPart(int vehicle, double fromS) {
    double leastS = slotS - SLACK_S;
    int first = trace.first().get(vehicle);
    for (int at = trace.sampleAt(vehicle, fromS + episodeS - leastS, -1); at >= first; at--) {
      double leavesS = trace.leavesS().get(at);
      if (leavesS >= endS || leavesS - Math.max(fromS, trace.timeS().get(at)) >= leastS) {
        return true;
      }
      if (leavesS < fromS) {
        break;
      }
    }
    return false;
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
      int sample = trace.sampleAt(cast[vehicle], atS + Clock.SLACK_S, lastSample[vehicle]);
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
