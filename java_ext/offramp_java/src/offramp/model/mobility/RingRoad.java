package offramp.model.mobility;

import java.util.Arrays;
import java.util.SplittableRandom;
import offramp.model.Range;
import offramp.model.Settings;

/** A loop, divided evenly among its speed limits. */
public final class RingRoad implements Road {
  private final double lengthM;
  private final double[] speedsMps;
  private final double segmentM;
  /** When a vehicle at the listed speeds enters each segment; the last entry is the lap time. */
  private final double[] entryS;
  private final Range speedFactor;
  private final double[] lanesYM;
  private final double laneWidthM;
  /** Whether the lanes at negative y run towards lower x. */
  private final boolean twoWay;

  public RingRoad(Settings from) {
    lengthM = from.number("length_m");
    speedsMps = from.numbers("segment_speeds_kmh");
    segmentM = lengthM / speedsMps.length;
    entryS = new double[speedsMps.length + 1];
    for (int segment = 0; segment < speedsMps.length; segment++) {
      speedsMps[segment] /= 3.6;
      entryS[segment + 1] = entryS[segment] + segmentM / speedsMps[segment];
    }
    speedFactor = from.range("speed_factor");
    lanesYM = from.numbers("lanes_y_m");
    laneWidthM = from.number("lane_width_m");
    twoWay = from.flag("two_way");
  }

  @Override
  public Area area() {
    double lowM = Arrays.stream(lanesYM).min().orElseThrow() - laneWidthM / 2;
    double highM = Arrays.stream(lanesYM).max().orElseThrow() + laneWidthM / 2;
    return new Area(0, lowM, lengthM, highM - lowM, true);
  }

  private double anyLaneYM(SplittableRandom random) {
    return lanesYM[(int) (lanesYM.length * random.nextDouble())];
  }

  private double anyYM(double laneYM, SplittableRandom random) {
    return laneYM + laneWidthM * (random.nextDouble() - 0.5);
  }

  @Override
  public double[] anyPlaceM(SplittableRandom random) {
    return new double[] {lengthM * random.nextDouble(), anyYM(anyLaneYM(random), random)};
  }

  @Override
  public Mobility traffic(int vehicles, boolean heldOut, SplittableRandom random) {
    return new Traffic(vehicles, random);
  }

  /** Vehicles that start uniformly in lap time, so that slow segments are the crowded ones. */
  private final class Traffic implements Mobility {
    private final double lapS = entryS[speedsMps.length];
    private final double[] startS;
    /** Of the listed speeds; negative for a vehicle that drives towards lower x. */
    private final double[] factor;
    private final double[] yM;
    private final int[] lastSegment;

    Traffic(int vehicles, SplittableRandom random) {
      startS = new double[vehicles];
      factor = new double[vehicles];
      yM = new double[vehicles];
      lastSegment = new int[vehicles];
      for (int vehicle = 0; vehicle < vehicles; vehicle++) {
        startS[vehicle] = lapS * random.nextDouble();
        factor[vehicle] = speedFactor.draw(random);
        double laneYM = anyLaneYM(random);
        yM[vehicle] = anyYM(laneYM, random);
        factor[vehicle] *= twoWay && laneYM < 0 ? -1 : 1;
      }
    }

    private double intoLapS(int vehicle, double timeS) {
      double drivenS = startS[vehicle] + factor[vehicle] * timeS;
      if (drivenS < 0) {
        drivenS = drivenS % lapS + lapS;
      }
      return drivenS < lapS ? drivenS : drivenS % lapS;
    }

    private int segment(int vehicle, double intoLapS) {
      int segment = intoLapS < entryS[lastSegment[vehicle]] ? 0 : lastSegment[vehicle];
      while (intoLapS >= entryS[segment + 1]) {
        segment++;
      }
      lastSegment[vehicle] = segment;
      return segment;
    }

    @Override
    public void locate(int vehicle, double timeS, Place into) {
      double intoLapS = intoLapS(vehicle, timeS);
      int segment = segment(vehicle, intoLapS);
      into.set(segment * segmentM + speedsMps[segment] * (intoLapS - entryS[segment]), yM[vehicle],
          factor[vehicle] * speedsMps[segment], 0, Double.POSITIVE_INFINITY);
    }
  }
}
