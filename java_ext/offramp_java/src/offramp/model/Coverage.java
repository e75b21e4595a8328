package offramp.model;

/** Where the roadside units are, and which one serves a place. */
public interface Coverage {
  int rsus();

  double rsuXM(int rsu);

  double rsuYM(int rsu);

  double radiusM(int rsu);

  int rsuAt(double xM, double yM);
}
