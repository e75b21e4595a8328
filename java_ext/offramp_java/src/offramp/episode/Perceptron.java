package offramp.episode;

import java.nio.FloatBuffer;
import java.util.Arrays;

/** A ReLU network that scores the targets, with weights that Python sends. */
public final class Perceptron {
  /** By layer: a row of weights for each input, then the biases. */
  private final float[][][] layers;
  private final float[][] values;
  /** The inputs of a layer that count. */
  private final int[] used;
  private float logProb;

  public Perceptron(int[] widths) {
    layers = new float[widths.length - 1][][];
    values = new float[layers.length][];
    used = new int[Arrays.stream(widths).max().orElseThrow()];
    for (int layer = 0; layer < layers.length; layer++) {
      layers[layer] = new float[widths[layer] + 1][widths[layer + 1]];
      values[layer] = new float[widths[layer + 1]];
    }
  }

  public void load(FloatBuffer weights) {
    int at = 0;
    for (float[][] layer : layers) {
      for (float[] row : layer) {
        weights.get(at, row);
        at += row.length;
      }
    }
  }

  private float[] scores(float[] observation) {
    float[] inputs = observation;
    for (int layer = 0; layer < layers.length; layer++) {
      float[] outputs = values[layer];
      System.arraycopy(layers[layer][inputs.length], 0, outputs, 0, outputs.length);
      int count = 0;
      for (int input = 0; input < inputs.length; input++) {
        // Skipping a hidden unit that is not positive is the ReLU.
        used[count] = input;
        count += layer == 0 || inputs[input] > 0 ? 1 : 0;
      }
      addUsed(outputs, layers[layer], inputs, count);
      inputs = outputs;
    }
    return inputs;
  }

  /** Adds four rows in a pass, since a loop this short costs more to enter than to run. */
  private void addUsed(float[] sums, float[][] rows, float[] inputs, int count) {
    int at = 0;
    for (; at + 4 <= count; at += 4) {
      float[] first = rows[used[at]];
      float[] second = rows[used[at + 1]];
      float[] third = rows[used[at + 2]];
      float[] fourth = rows[used[at + 3]];
      float one = inputs[used[at]];
      float two = inputs[used[at + 1]];
      float three = inputs[used[at + 2]];
      float four = inputs[used[at + 3]];
      for (int index = 0; index < sums.length; index++) {
        sums[index] = sums[index] + one * first[index] + two * second[index] + three * third[index]
            + four * fourth[index];
      }
    }
    for (; at < count; at++) {
      for (int index = 0; index < sums.length; index++) {
        sums[index] += inputs[used[at]] * rows[used[at]][index];
      }
    }
  }

  private static int largest(float[] scores) {
    int best = 0;
    for (int index = 1; index < scores.length; index++) {
      best = scores[index] > scores[best] ? index : best;
    }
    return best;
  }

  public int likeliest(float[] observation) {
    return largest(scores(observation));
  }

  /** Draws from the softmax of the scores, given a uniform number. */
  public int draw(float[] observation, double uniform) {
    float[] odds = scores(observation);
    float top = odds[largest(odds)];
    double total = 0;
    for (int index = 0; index < odds.length; index++) {
      odds[index] = (float) Math.exp(odds[index] - top);
      total += odds[index];
    }
    int drawn = 0;
    for (double upto = odds[0]; upto <= uniform * total && drawn < odds.length - 1;) {
      upto += odds[++drawn];
    }
    logProb = (float) Math.log(odds[drawn] / total);
    return drawn;
  }

  /** Of the last draw. */
  public float logProb() {
    return logProb;
  }
}
