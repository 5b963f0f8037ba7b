// The time base of boards that run in an HDL simulator.
import { createCounterTimeSource } from '../../tree/access/counter-time.ts';
import type { Clock } from '../../tree/base/clock.ts';
import { InputError } from '../../tree/base/errors.ts';
import { SimulatorClock, type TimeSource } from '../../tree/base/simulator-clock.ts';
import type { BoardDefinition, Node } from '../../tree/model/index.ts';
import type { SimulatorOptions } from '../../tree/transport/tcp/simulator-options.ts';

interface SimulatedBoard {
  /** Board name in the rig, or an empty string for a single board outside a rig. */
  readonly name: string;
  readonly definition: BoardDefinition;
  readonly simulator?: SimulatorOptions;
}

export interface Simulation {
  readonly clock: SimulatorClock;
  /** Binds the clock to the time counter under `root`. Called after the tree is built. */
  attach(root: Node): void;
}

const readMissingCounter: TimeSource = async () => {
  throw new InputError(
    'Waiting on a simulator requires a free-running counter of the board. ' +
      'Add timeCounter=PATH&timeCounterHz=FREQUENCY to the link.',
  );
};

/** Creates the simulator clock. The first board that has a time counter is the time source for all boards. */
export function createSimulation(boards: readonly SimulatedBoard[], hostClock: Clock): Simulation {
  const nonSimulated = boards.find(({ simulator }) => !simulator);
  if (nonSimulated) {
    throw new InputError(
      `${nonSimulated.name} does not have simulator=true. A rig has one time base, so set that option on all links or on none.`,
    );
  }
  let readTime = readMissingCounter;
  return {
    clock: new SimulatorClock(hostClock, () => readTime()),
    attach(root) {
      for (const { name, definition, simulator } of boards) {
        const counter = simulator?.timeCounter ?? definition.timeCounter;
        if (!counter) continue;
        readTime = createCounterTimeSource(root.node(name).node(counter.path), counter.frequencyHz);
        return;
      }
    },
  };
}
