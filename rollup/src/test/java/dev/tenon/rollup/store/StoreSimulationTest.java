package dev.tenon.rollup.store;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tenon.rollup.store.disk.SimulatedDisk;
import org.junit.jupiter.api.Test;

class StoreSimulationTest {
  @Test
  void everyRestartFindsACommitNoOlderThanTheLastSynced() {
    for (long seed = 0; seed < Long.getLong("seeds", 200); seed++) {
      try {
        new StoreSimulation(seed, new SimulatedDisk(seed)).run();
      } catch (AssertionError | RuntimeException e) {
        throw new AssertionError("seed " + seed, e);
      }
    }
  }

  @Test
  void theSimulationNoticesWhenSyncsDoNothing() {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 10; seed++) {
                SimulatedDisk disk = new SimulatedDisk(seed);
                disk.ignoreSyncs();
                new StoreSimulation(seed, disk).run();
              }
            })
        .isInstanceOf(AssertionError.class);
  }
}
