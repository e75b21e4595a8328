package offramp.model;

/** Where one episode's vehicles are. Every answer depends on its arguments alone. */
interface Mobility {
  void locate(int vehicle, double timeS, Place into);
}
