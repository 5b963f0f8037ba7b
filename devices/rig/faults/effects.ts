import type { Cancel } from '../../../tree/base/clock.ts';
import type { RegisterField } from '../../../tree/emulation/register-field.ts';
import type { RunningCount } from '../../../tree/emulation/running-count.ts';
import type { Wire } from '../../../tree/emulation/wire.ts';
import { TIMING_CLOCK_MHZ, FACTORY_MHZ } from '../../blocks/i2c/si570.ts';
import { Pin } from '../../blocks/quadrature-counter/read-head.model.ts';
import { XpmLink } from '../../wiring/wiring.ts';
import type { EmulatedRig } from '../rig.ts';
import type { FaultName } from './catalog.ts';

type ModelName = 'encoder' | 'card' | 'tdet' | 'xpm' | 'plc';

export interface Effect {
  /** Models that the fault applies to. The rig must contain at least one of them. */
  readonly requiredModels: readonly ModelName[];
  /** Returns a function that removes the fault. */
  readonly apply: (rig: EmulatedRig) => Cancel;
}

const defineEffect = <M extends ModelName>(
  modelName: M,
  apply: (model: NonNullable<EmulatedRig[M]>, rig: EmulatedRig) => Cancel,
): Effect => ({
  requiredModels: [modelName],
  apply: (rig) => apply(rig[modelName]!, rig),
});

/** Sets `owner[key]` to `value` until canceled, and calls `onChange` after each assignment. */
function overrideProperty<T, K extends keyof T>(
  owner: T,
  key: K,
  value: T[K],
  defaultValue: T[K],
  onChange = (): void => {},
): Cancel {
  const assignValue = (newValue: T[K]): void => {
    owner[key] = newValue;
    onChange();
  };
  assignValue(value);
  return () => assignValue(defaultValue);
}

const setFaultFlag = <K extends string>(owner: Record<NoInfer<K>, boolean>, key: K, onChange?: () => void): Cancel =>
  overrideProperty(owner, key, true, false, onChange);

const combineCancels =
  (cancels: Cancel[]): Cancel =>
  () =>
    cancels.forEach((cancel) => cancel());

function overrideField(field: RegisterField, value: number): Cancel {
  const previous = field.get();
  field.put(value);
  return () => field.put(previous);
}

function startErrorCount(count: RunningCount): Cancel {
  count.add(3);
  count.setRate(50);
  return () => count.setRate(0);
}

function startLinkFlapping(rig: EmulatedRig, fiber: Wire): Cancel {
  let cancel: Cancel;
  const toggleLink = (): void => {
    rig.applyChange(() => (fiber.on = false));
    fiber.on = true;
    cancel = rig.clock.after(100, toggleLink, { background: true });
  };
  toggleLink();
  return () => cancel();
}

function forcePin({ head }: EmulatedRig, pin: number): Cancel {
  head.applyChange(() => (head.forcedPins |= pin));
  return () => head.applyChange(() => (head.forcedPins &= ~pin));
}

const SCRATCH_PAD = 'Core.AxiVersion.ScratchPad';
const defineCounterFault = (name: keyof NonNullable<EmulatedRig['encoder']>['counter']['faults']): Effect =>
  defineEffect('encoder', ({ counter }) => setFaultFlag(counter.faults, name));
const defineTdetFault = (name: keyof NonNullable<EmulatedRig['tdet']>['buffers'][0]['faults']): Effect =>
  defineEffect('tdet', ({ buffers }) => combineCancels(buffers.map((buffer) => setFaultFlag(buffer.faults, name))));

export const EFFECTS: Record<FaultName, Effect> = {
  'stuck-bit': defineEffect('encoder', ({ board }) => board.getBlock().getField(SCRATCH_PAD).forceBits(7, 0)),
  'aliased-address': defineEffect('encoder', ({ board }) => {
    const address = board.getBlock().getField('App.EventBuilder.Timeout').address;
    const target = board.getBlock().getField(SCRATCH_PAD).address;
    return board.registers.aliasAddress(address, target);
  }),
  'neighbour-disturbed': defineEffect('encoder', ({ board }) => {
    const aligner = board.getBlock('App.TimingRx.GthRxAlignCheck[0]');
    let active = true;
    aligner.onChange('ResetLen', () => active && aligner.put('PhaseTarget', aligner.get('PhaseTarget') ^ 1));
    return () => (active = false);
  }),
  'strobe-sticks': defineEffect('encoder', ({ board }) => {
    let active = true;
    board.getBlock('App.Fmc').setValueProvider('CntRst', () => active);
    return () => (active = false);
  }),
  'wrong-reset-value': defineEffect('encoder', ({ board }) =>
    overrideField(board.getBlock().getField('Core.Pgp4AxiL.Ctrl.NUM_VC_G'), 2),
  ),
  'missing-register': defineEffect('encoder', ({ board }) =>
    board.registers.unmapAddress(board.getBlock().getField('App.TimingRx.TimingFrameRx.MsgDelay').address),
  ),
  'wrong-firmware-version': defineEffect('encoder', ({ board }) =>
    overrideField(board.getBlock().getField('Core.AxiVersion.FpgaVersion'), 0x0202_0000),
  ),
  overheating: defineEffect('card', ({ monitor }) => overrideProperty(monitor, 'celsius', 96, monitor.celsius)),
  'swapped-a-and-b': defineEffect('encoder', ({ counter }, { head }) =>
    combineCancels([setFaultFlag(head, 'swapsAAndB'), setFaultFlag(counter.faults, 'countsBackwards')]),
  ),
  'swapped-limits': defineEffect('encoder', (_, { head }) => setFaultFlag(head, 'swapsLimits')),
  'head-alarm': defineEffect('encoder', (_, { head }) =>
    setFaultFlag(head, 'holdsAlarm', () => head.applyChange(() => {})),
  ),
  'counts-lost': defineCounterFault('losesCounts'),
  'position-saturates': defineCounterFault('positionSaturates'),
  'error-count-wraps': defineCounterFault('errorCountWraps'),
  'latch-will-not-clear': defineCounterFault('latchWillNotClear'),
  'limit-latch-dead': defineCounterFault('limitLatchDead'),
  'position-reset-dead': defineCounterFault('positionResetDead'),
  'polarity-ignored': defineCounterFault('polarityIgnored'),
  'missed-triggers': defineCounterFault('missesTriggers'),
  'pgp-link-down': {
    requiredModels: ['encoder', 'card'],
    apply: ({ fibers }) => overrideProperty(fibers.pgp, 'on', false, true),
  },
  'pgp-link-flaps': { requiredModels: ['encoder', 'card'], apply: (rig) => startLinkFlapping(rig, rig.fibers.pgp) },
  'pgp-cell-errors': defineEffect('card', ({ lanes }) => startErrorCount(lanes[0].crcErrors)),
  'frames-lost': defineEffect('encoder', (_, { encoderEvents }) =>
    overrideProperty(encoderEvents, 'lossInterval', 100, 0),
  ),
  'encoder-timing-down': defineEffect('encoder', (_, { fibers }) =>
    overrideProperty(fibers.encoderTiming, 'on', false, true),
  ),
  'tdet-timing-down': defineEffect('tdet', (_, { fibers }) => overrideProperty(fibers.tdetTiming, 'on', false, true)),
  'timing-link-flaps': defineEffect('encoder', (_, rig) => startLinkFlapping(rig, rig.fibers.encoderTiming)),
  'timing-crc-errors': defineEffect('tdet', ({ timing }) => startErrorCount(timing.crcErrors)),
  'wrong-reference-clock': defineEffect('tdet', ({ oscillator }) => {
    oscillator.loadFrequency(FACTORY_MHZ);
    return () => oscillator.loadFrequency(TIMING_CLOCK_MHZ);
  }),
  'timestamp-repeats': defineTdetFault('repeatsTimestamp'),
  'clearreadout-misses-fifo': defineTdetFault('missesClearReadout'),
  'fifo-never-pauses': defineTdetFault('neverPauses'),
  'overflow-not-latched': defineTdetFault('skipsOverflowLatch'),
  'wrong-rate-divisor': defineEffect('xpm', ({ source: { pattern } }) =>
    setFaultFlag(pattern, 'hasWrongKilohertzDivisor', () => pattern.reloadDividers()),
  ),
  'dead-time-stuck': defineEffect('xpm', ({ source, app, board }) => {
    // Enables the pause as Configure does, so that the fault is observable before a run.
    board.getBlock(`XPM.XpmApp.Link[${XpmLink.encoder}]`).put('fullMask', 1);
    app.loadLinks();
    return setFaultFlag(source.links[XpmLink.encoder], 'stuck');
  }),
  'dead-time-ignored': defineEffect('xpm', ({ app }) =>
    setFaultFlag(app.faults, 'ignoresPause', () => app.loadLinks()),
  ),
  'slowupdate-takes-l1': defineEffect('xpm', ({ app }) =>
    setFaultFlag(app.faults, 'slowUpdatePreemptsL1', () => app.loadGroups()),
  ),
  'slowupdate-dropped': defineEffect('encoder', ({ buffer }) => setFaultFlag(buffer.faults, 'dropsMerged')),

  'power-on': {
    requiredModels: ['encoder', 'card', 'tdet', 'xpm'],
    apply({ xpm, card, encoder, tdet }) {
      for (const model of [xpm, card, encoder, tdet]) model?.board.restart();
      return () => {};
    },
  },
  'stock-xpm': defineEffect('xpm', ({ app }) => setFaultFlag(app, 'isStockFirmware')),
  'stock-encoder': defineEffect('encoder', ({ buffer }) => setFaultFlag(buffer, 'isStockFirmware')),
  'stock-tdet': defineEffect('tdet', (tdet) => setFaultFlag(tdet, 'isStockFirmware')),
  'plc-dead': defineEffect('plc', (plc) => overrideProperty(plc, 'running', false, true)),
  'alarm-during-run': defineEffect('encoder', (_, rig) => {
    const alarmFrameCount = rig.encoderEvents.frames + 5000;
    let cancel: Cancel;
    const pollFrameCount = (): void => {
      rig.path.synchronize();
      if (rig.encoderEvents.frames >= alarmFrameCount) forcePin(rig, Pin.E)();
      else cancel = rig.clock.after(5, pollFrameCount, { background: true });
    };
    pollFrameCount();
    return () => cancel?.();
  }),
};
