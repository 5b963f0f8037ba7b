// The commands of a board whose events pass through lcls2-pgp-fw-lib's TimingRx and surf's event builder.
import { type Context, check, command, derived } from '../../tree/model/index.ts';

export interface EventPipeline {
  /** Path of the TimingRx device. Its first trigger buffer triggers the detector. */
  readonly timingRx: string;
  /** Path of the event builder, whose inputs are the header, the sample and the timing message. */
  readonly eventBuilder: string;
  /** Virtual channel of the events. */
  readonly channel: number;
}

export const getTriggerBufferPath = ({ timingRx }: EventPipeline): string =>
  `${timingRx}.TriggerEventManager.TriggerEventBuffer[0]`;

const checkBlowoff = (enabled: boolean, blowoff: boolean) =>
  enabled && blowoff
    ? { warning: 'Triggers are enabled, but the event builder discards them: Blowoff is set.' }
    : undefined;

/** Returns the root-level nodes, hooks and health checks that operate `pipeline`. */
export function definePipelineControls(pipeline: EventPipeline) {
  const { timingRx, eventBuilder } = pipeline;
  const enablePath = `${getTriggerBufferPath(pipeline)}.MasterEnable`;
  const blowoffPath = `${eventBuilder}.Blowoff`;
  const inputs = [enablePath, blowoffPath];

  async function stopRun({ set }: Context): Promise<void> {
    await set(enablePath, false);
    await set(blowoffPath, true);
  }

  async function startRun({ set, exec }: Context): Promise<void> {
    await exec('CountReset');
    await set(blowoffPath, false);
    await exec(`${eventBuilder}.SoftRst`);
    await set(enablePath, true);
  }

  /** Returns the bring-up handler. It writes no detector setting, so an encoder's home position is preserved. */
  const createBringUpHandler = (timingCommand: string) => async (context: Context) => {
    await stopRun(context);
    await context.exec(`${timingRx}.${timingCommand}`);
    await context.exec('CountReset');
  };

  return {
    nodes: {
      RunState: derived(
        'Triggers are enabled and events are being built',
        inputs,
        (enabled: boolean, blowoff: boolean) => enabled && !blowoff,
        { type: 'bool' },
      ),
      StopRun: command('Disables triggers and discards pending events', stopRun),
      StartRun: command('Resets the counters and enables triggers', startRun),
      BringUp: command(
        'Initializes the board after power-on, with timing from the fiber',
        createBringUpHandler('ConfigLclsTimingV2'),
      ),
      BringUpStandAlone: command(
        'Initializes the board after power-on, with internally generated timing',
        createBringUpHandler('ConfigureXpmMini'),
      ),
    },
    // Runs first, so that the event builder's hook does not reset the builder while events are in flight.
    hooks: { Initialize: (context: Context) => stopRun(context).then(() => context.exec('CountReset')) },
    health: [check('Blowoff', inputs, checkBlowoff, { stage: 'Event builder', category: 'discard' })],
  };
}
