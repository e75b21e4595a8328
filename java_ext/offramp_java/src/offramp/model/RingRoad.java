package offramp.model;

import java.util.SplittableRandom;

/** A one-way loop, divided evenly among its RSUs and, separately, among its speed limits. */
public final class RingRoad implements Coverage {
  private final double lengthM;
  private final int rsus;
  private final double spacingM;
  private final double rsuYM;
  private final double[] speedsMps;
  private final double segmentM;
  /** When a vehicle at the listed speeds enters each segment; the last entry is the lap time. */
  private final double[] entryS;
  private final Range speedFactor;
  private final double[] lanesYM;
  private final double laneWidthM;

  RingRoad(Settings from) {
    lengthM = from.number("length_m");
    rsus = from.count("rsus");
    spacingM = lengthM / rsus;
    rsuYM = from.number("rsu_y_m");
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
  }

  @Override
  public int rsus() {
    return rsus;
  }

  @Override
  public double rsuXM(int rsu) {
    return (rsu + 0.5) * spacingM;
  }

  @Override
  public double rsuYM(int rsu) {
    return rsuYM;
  }

  @Override
  public double radiusM(int rsu) {
    return spacingM / 2;
  }

  @Override
  public int rsuAt(double xM, double yM) {
    return Math.min((int) (xM / spacingM), rsus - 1);
  }

  Mobility traffic(int vehicles, SplittableRandom random) {
    return new Traffic(vehicles, random);
  }

  /** Vehicles that start uniformly in lap time, so that slow segments are the crowded ones. */
  private final class Traffic implements Mobility {
    private final double lapS = entryS[speedsMps.length];
    private final double[] startS;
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
        double laneYM = lanesYM[(int) (lanesYM.length * random.nextDouble())];
        yM[vehicle] = laneYM + laneWidthM * (random.nextDouble() - 0.5);
      }
    }

    private double intoLapS(int vehicle, double timeS) {
      double drivenS = startS[vehicle] + factor[vehicle] * timeS;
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
    public double xM(int vehicle, double timeS) {
      double intoLapS = intoLapS(vehicle, timeS);
      int segment = segment(vehicle, intoLapS);
      return segment * segmentM + speedsMps[segment] * (intoLapS - entryS[segment]);
    }

    @Override
    public double yM(int vehicle, double timeS) {
      return yM[vehicle];
    }

    @Override
    public double speedMps(int vehicle, double timeS) {
      return factor[vehicle] * speedsMps[segment(vehicle, intoLapS(vehicle, timeS))];
    }

    @Override
    public double aheadM(double fromXM, double toXM) {
      return Geometry.aheadOnLoopM(fromXM, toXM, lengthM);
    }
  }
}
