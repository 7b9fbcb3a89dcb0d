package dev.tenon.benchmarks.harness;

import java.util.ArrayList;
import java.util.List;

/** One measurement per pass. The first is the cold one, and the statistics leave it out. */
public final class Samples {
  private final List<Double> values = new ArrayList<>();

  public void add(double value) {
    values.add(value);
  }

  public double cold() {
    return values.get(0);
  }

  public double median() {
    double[] warm = warm();
    return (warm[(warm.length - 1) / 2] + warm[warm.length / 2]) / 2;
  }

  public double min() {
    return warm()[0];
  }

  public double max() {
    double[] warm = warm();
    return warm[warm.length - 1];
  }

  private double[] warm() {
    return values.stream().skip(1).mapToDouble(value -> value).sorted().toArray();
  }
}
