import type { SuiteFactory } from '../../regression/suite.ts';
import { getAxis } from './axis.ts';
import { DeviceNode } from '../../../tree/access/device-node.ts';
import type { Node } from '../../../tree/model/index.ts';
import { type Checks, AssertionFailure } from '../../regression/checks.ts';
import { verifyBlockIsConnected } from '../../regression/safe-fields.ts';
import type { Scale } from '../../regression/scale.ts';
import type { Stimulus, StimulusPin } from '../../regression/stimulus.ts';
import { Skipped, type Test, findDevicesWithChild, addTitlePrefix } from '../../regression/test.ts';

const PINS = ['E', 'P', 'Q'] as const;
const MAX_POSITION = 2 ** 31 - 1;

/** Prevents the alarm that `test` raises from blocking the runs of later tests. A remote tree has no run tests. */
async function runAlarmTest(counter: Node, test: () => Promise<unknown>): Promise<void> {
  await (counter instanceof DeviceNode ? getAxis(counter).runAlarmTest(test) : test());
}

function createCounterTests(counter: Node, stimulus: Required<Stimulus>, { edgeCount, glitchCount }: Scale): Test[] {
  const position = counter.node<number>('Position');
  const execCommand = (name: string): Promise<unknown> => counter.node(name).exec();

  /** Moves by `step` and back. Returns the position change of the first move. */
  async function measureStep(step: number): Promise<number> {
    const start = await position.get();
    await stimulus.step(step);
    return position
      .get()
      .then((end) => (end - start) | 0)
      .finally(() => stimulus.step(-step));
  }

  async function runWithPinActive(pin: StimulusPin, operation: () => Promise<void>): Promise<void> {
    await stimulus.hold(pin, true);
    await operation().finally(() => stimulus.hold(pin, false));
  }

  async function expectPins(check: Checks, active: StimulusPin | undefined, when: string): Promise<void> {
    for (const pin of PINS) await check.assertNodeValue(counter.node(pin), pin === active, when);
  }

  const createPinTests = (pin: StimulusPin): Test[] => [
    {
      name: `LatchClear clears the ${pin} latch`,
      needs: ['pins'],
      async run(check) {
        await runWithPinActive(pin, async () => {});
        const wasLatched = await counter.node(`${pin}latch`).get();
        await execCommand('LatchClear');
        if (!wasLatched) throw new Skipped(`a pulse on ${pin} did not set ${pin}latch, so there is nothing to clear`);
        await check.assertNodeValue(counter.node(`${pin}latch`), false, 'after LatchClear');
      },
    },
    {
      name: `input ${pin} is wired to ${pin} alone, not swapped`,
      needs: ['pins'],
      run: (check) =>
        runWithPinActive(pin, () => expectPins(check, pin, `while ${pin} is held`)).finally(() =>
          execCommand('LatchClear'),
        ),
    },
    {
      name: `${pin} latches`,
      needs: ['pins'],
      async run(check) {
        await runWithPinActive(pin, async () => {});
        await check
          .assertNodeValue(counter.node(`${pin}latch`), true, `after a pulse on ${pin}`)
          .finally(() => execCommand('LatchClear'));
      },
    },
  ];

  return [
    {
      name: 'the read head raises no alarm',
      async run(check) {
        await check.assertNodeValue(counter.node('E'), false);
        await verifyBlockIsConnected(check, counter);
      },
    },
    {
      name: 'it counts up when the axis moves up, so A and B are not swapped',
      needs: ['move'],
      async run(check) {
        check.measure('counts for 8 edges up', await measureStep(8), { min: 1, max: 8 });
        check.measure('counts for 8 edges down', await measureStep(-8), { min: -8, max: -1 });
      },
    },
    {
      name: 'no counts are lost',
      needs: ['move'],
      run: async (check) =>
        check.measure(`counts for ${edgeCount} edges`, Math.abs(await measureStep(edgeCount)), {
          min: edgeCount,
          max: edgeCount,
        }),
    },
    // An alarm that is already latched fails the test, since clearing it would hide a lost home position.
    ...PINS.flatMap((pin) =>
      createPinTests(pin).map((test) => ({
        ...test,
        losesHome: pin === 'E',
        run: async (check: Checks) => {
          await check.assertNodeValue(counter.node('Elatch'), false, 'before the test');
          await (pin === 'E' ? runAlarmTest(counter, () => test.run(check)) : test.run(check));
        },
      })),
    ),
    {
      name: 'PositionReset zeroes the count',
      needs: ['move'],
      losesHome: true,
      async run(check) {
        await stimulus.step((await position.get()) === -40 ? 80 : 40);
        if ((await position.get()) === 0)
          throw new AssertionFailure(position.path, 'a non-zero count before PositionReset', '0');
        await execCommand('PositionReset');
        await check.assertNodeValue(position, 0, 'after PositionReset');
      },
    },
    {
      name: 'the position wraps at the end of its range',
      needs: ['move', 'far'],
      losesHome: true,
      async run(check) {
        await execCommand('PositionReset');
        await stimulus.step(MAX_POSITION - 3);
        const counted = await measureStep(8).finally(() => stimulus.step(3 - MAX_POSITION));
        check.measure('counts for 8 edges across the end', Math.abs(counted), { min: 8, max: 8 });
      },
    },
    {
      name: 'the error count saturates at 255, and CntRst clears it',
      needs: ['glitch'],
      losesHome: true,
      async run(check) {
        const errors = counter.node('EncErrCnt');
        await execCommand('CntRst');
        await stimulus.glitch(2);
        await check.assertNodeValue(errors, 2, 'after 2 glitches');
        await stimulus.glitch(glitchCount);
        await check
          .assertNodeValue(errors, 255, `after ${2 + glitchCount} glitches`)
          .finally(() => execCommand('CntRst'));
        await check.assertNodeValue(errors, 0, 'after CntRst');
      },
    },
    {
      name: 'Polarity inverts every input',
      needs: ['move'],
      losesHome: true,
      async run(check) {
        await check.assertNodeValue(counter.node('Elatch'), false, 'before the test');
        const polarity = counter.node<boolean>('Polarity');
        const before = await polarity.get();
        const pins = await counter.readAll(['A', 'B', 'Z', 'X', ...PINS]);
        // The other polarity inverts E too, which raises the alarm.
        await runAlarmTest(counter, async () => {
          await polarity.set(!before);
          try {
            for (const { node, value } of pins) await check.assertNodeValue(node, !value, 'with the other polarity');
          } finally {
            await polarity.set(before);
            await execCommand('LatchClear');
            await execCommand('CntRst');
          }
        });
      },
    },
  ];
}

export const createCounterSuite: SuiteFactory = (board, { stimulus, scale }) =>
  findDevicesWithChild(board, 'EncErrCnt').flatMap((counter) =>
    createCounterTests(counter, stimulus as Required<Stimulus>, scale).map((test) => ({
      ...test,
      name: addTitlePrefix(counter, test.name),
      nodes: [counter],
    })),
  );
