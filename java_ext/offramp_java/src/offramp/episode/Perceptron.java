package offramp.episode;

import java.nio.FloatBuffer;

/** A ReLU network that scores the targets, with weights that Python sends. */
public final class Perceptron {
  /** By layer: a row of weights for each input, then the biases. */
  private final float[][][] layers;
  private final float[][] values;
  private float logProb;

  public Perceptron(int[] widths) {
    layers = new float[widths.length - 1][][];
    values = new float[layers.length][];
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
      for (int input = 0; input < inputs.length; input++) {
        // Skipping a hidden unit that is not positive is the ReLU.
        if (layer == 0 || inputs[input] > 0) {
          addScaled(outputs, layers[layer][input], inputs[input]);
        }
      }
      inputs = outputs;
    }
    return inputs;
  }

  private static void addScaled(float[] sums, float[] row, float factor) {
    for (int index = 0; index < sums.length; index++) {
      sums[index] += factor * row[index];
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
  public int draw(float[] observation, double luck) {
    float[] odds = scores(observation);
    float top = odds[largest(odds)];
    double total = 0;
    for (int index = 0; index < odds.length; index++) {
      odds[index] = (float) Math.exp(odds[index] - top);
      total += odds[index];
    }
    int drawn = 0;
    for (double upto = odds[0]; upto <= luck * total && drawn < odds.length - 1;) {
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
