import { InputError } from '../../tree/base/errors.ts';
import { escapeControlCharacters } from '../../tree/base/text.ts';
import { importUserModule } from '../../tree/base/user-module.ts';
import type { Node } from '../../tree/model/index.ts';

export type StimulusPin = 'E' | 'P' | 'Q';

/** The exports of a stimulus module. Each call resolves once the pins are stable. Tests of a missing export are skipped. */
export interface Stimulus {
  /** Called before the first test. Leaves the axis stationary, with no pin active. */
  open?(): unknown;
  /** Generates `counts` quadrature edges. A positive value counts up. */
  step?(counts: number): unknown;
  /** Maximum encoder counts in one step, which limits its duration to a few seconds. */
  readonly longestStep?: number;
  /** Changes A and B simultaneously, `times` times. */
  glitch?(times: number): unknown;
  hold?(pin: StimulusPin, active: boolean): unknown;
  close?(): unknown;
}

const PINS = { E: 'Alarm', P: 'LimitP', Q: 'LimitQ' } as const;

function createEmulatedStimulus(root: Node): Stimulus {
  const axis = root.node('Sim.Encoder');
  let motion: unknown;
  return {
    async open() {
      motion = await axis.node('Motion').get();
      await axis.node('Motion').set('Still');
    },
    step: (counts) => axis.node('Step').set(counts),
    longestStep: 2 ** 31 - 1,
    glitch: (times) => axis.node('Glitch').set(times),
    hold: (pin, active) => axis.node(PINS[pin]).set(active),
    close: () => motion && axis.node('Motion').set(motion),
  };
}

/** Loads a stimulus. During a replay the module's functions are not called, since the trace contains their effects. */
export async function loadStimulus(root: Node, name: string | undefined, isReplay: boolean): Promise<Stimulus> {
  if (name === undefined) return {};
  if (name === 'sim') return root.child('Sim') ? createEmulatedStimulus(root) : {};
  const module = await importUserModule<Stimulus>(name).catch((error: Error) => {
    throw new InputError(
      `Cannot load the stimulus ${escapeControlCharacters(name)}: ${escapeControlCharacters(error.message)}`,
    );
  });
  if (!isReplay) return module;
  return Object.fromEntries(
    Object.entries(module).map(([key, member]) => [key, typeof member === 'function' ? (): void => {} : member]),
  );
}
