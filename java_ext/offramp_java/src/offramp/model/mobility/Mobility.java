package offramp.model.mobility;

/** Where one episode's vehicles are. Every answer depends on its arguments alone. */
public interface Mobility {
  void locate(int vehicle, double timeS, Place into);
}
