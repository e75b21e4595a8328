package offramp.episode;

/**
 * The user's description does not fit the application. Python shows the message alone. It is an
 * error, because EdgeCloudSim answers an exception with {@code System.exit}.
 */
public final class Misfit extends Error {
  private static final long serialVersionUID = 1;

  public Misfit(String message) {
    super(message);
  }
}
