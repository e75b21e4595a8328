import java.util.Arrays;
import offramp.linked.StockState;

/** Applies offramp's seeding, then runs an application's own main: SEED CLASS ARGUMENT... */
public final class SeededMain {
  private SeededMain() {}

  public static void main(String[] arguments) throws ReflectiveOperationException {
    StockState.seed(Long.parseLong(arguments[0]));
    Class.forName(arguments[1])
        .getMethod("main", String[].class)
        .invoke(null, (Object) Arrays.copyOfRange(arguments, 2, arguments.length));
  }
}
