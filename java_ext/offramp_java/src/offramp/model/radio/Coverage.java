package offramp.model.radio;

import offramp.model.mobility.Place;

/** Which roadside unit serves a place. */
public interface Coverage {
  int NONE = -1;

  /** {@link #NONE} in a gap. */
  int rsuAt(Place place);

  /** Whether an upload to that RSU can go on there. */
  boolean reaches(int rsu, Place place);

  /** The time left within reach of that RSU at the present velocity. */
  double dwellS(int rsu, Place place);
}
