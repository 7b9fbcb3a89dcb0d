package dev.tenon.deploy.laws;

import dev.tenon.deploy.testing.Dice;
import dev.tenon.rollup.store.Backing;
import dev.tenon.rollup.store.Store;
import dev.tenon.rollup.store.disk.SimulatedDisk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(QuietLog.class)
class JoinLawsTest {
  @Test
  void aJoinEqualsItsSelectWhateverTheOrderAndBatching() {
    Dice.seeds(60)
        .forEach(
            seed ->
                Seeds.run(
                    seed,
                    Joinable::scenario,
                    new SimulatedDisk(seed),
                    Simulation::runWithoutFaults));
  }

  @Test
  void aJoinLosesAndRepeatsNothingWhateverFails() {
    Dice.seeds(40)
        .forEach(
            seed ->
                Seeds.run(
                    seed, Joinable::scenario, new SimulatedDisk(seed), Simulation::runWithFaults));
  }

  @Test
  void aFollowerSeesOneWholeChangePerRowAndStep() {
    Dice.seeds(200)
        .forEach(
            seed -> {
              Dice dice = Dice.of(seed);
              Scenario scenario = Joinable.scenario(dice);
              try (Store store = Store.open(new SimulatedDisk(seed), Backing.HEAP)) {
                new JoinSteps(scenario, dice, store).run();
              } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError(
                    "Repeat this with -Dtenon.seed=" + seed + "\n" + failure + "\n" + scenario,
                    failure);
              }
            });
  }
}
