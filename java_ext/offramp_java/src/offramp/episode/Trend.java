package offramp.episode;

/**
 * How recent outcomes y followed their estimates x. Old pairs fade, and as they do, the answers go
 * back to y = x, so a target that has gone unused is not judged by stale news.
 */
public final class Trend {
  private final double memoryS;
  private final double usualX;
  private double lastS;
  private double count;
  private double sumX;
  private double sumY;
  private double sumXx;
  private double sumXy;

  /** Two pairs never fade: (0, 0) and ({@code usualX}, {@code usualX}). */
  public Trend(double memoryS, double usualX) {
    this.memoryS = memoryS;
    this.usualX = usualX;
  }

  /** Lets the pairs fade until this time. */
  public Trend at(double nowS) {
    double kept = Math.exp((lastS - nowS) / memoryS);
    lastS = nowS;
    count *= kept;
    sumX *= kept;
    sumY *= kept;
    sumXx *= kept;
    sumXy *= kept;
    return this;
  }

  public void add(double x, double y) {
    count++;
    sumX += x;
    sumY += y;
    sumXx += x * x;
    sumXy += x * y;
  }

  /** The sum of y over the sum of x. */
  public double ratio() {
    return (sumY + usualX) / (sumX + usualX);
  }

  /** The value at x of the least-squares line. Neither it nor the slope is ever negative. */
  public double line(double x) {
    double pairs = count + 2;
    double meanX = (sumX + usualX) / pairs;
    double meanY = (sumY + usualX) / pairs;
    double slope = ((sumXy + usualX * usualX) / pairs - meanX * meanY)
        / ((sumXx + usualX * usualX) / pairs - meanX * meanX);
    return Math.max(0, meanY + Math.max(0, slope) * (x - meanX));
  }
}
