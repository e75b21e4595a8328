package offramp.model;

import offramp.model.compute.Server;
import offramp.model.mobility.Place;

/** A vehicle's equipment, and its place at the current decision. */
public final class Vehicle extends Place {
  public final int id;
  public final double powerW;
  /** Its own processor, or null. */
  public Server server;
  /** The charge left, from 0 to 1. */
  public double battery;
  /** The edge server of the RSU that covers it; null in a gap and off the road. */
  public Server rsu;

  /** Whether a task of its own, or a requester that has it alone, occupies it in this slot. */
  public boolean engaged;
  /** How far it has driven in this episode. It is counted only where shadowing needs it. */
  public double drivenM;
  /** Its rates at full power and a gain of 1. */
  public final double flatV2iBps;
  public final double flatV2vBps;
  private final double batteryJ;
  /** The charge, going on below 0, so that a refund gives back no more than was there. */
  private double balance;

  Vehicle(int id, double powerW, double battery, Scenario scenario) {
    this.id = id;
    this.powerW = powerW;
    this.battery = battery;
    balance = battery;
    batteryJ = scenario.batteryJ;
    flatV2iBps = scenario.v2i.aloneBps(powerW);
    flatV2vBps = scenario.v2v.aloneBps(powerW);
  }

  void spend(double energyJ) {
    balance -= energyJ / batteryJ;
    battery = Math.max(0, balance);
  }
}
