import type { Block } from '../../tree/emulation/block.ts';
import type { EmulatedBoard } from '../../tree/emulation/emulated-board.ts';
import { Pin } from '../blocks/quadrature-counter/read-head.model.ts';
import { modelVersion } from '../blocks/version/version.model.ts';
import { CONDITIONS, FAULTS, toNodeName } from './faults/catalog.ts';
import type { FaultInjector } from './faults/injector.ts';
import { DEFAULT_SCAN } from '../wiring/wiring.ts';
import type { EmulatedRig } from './rig.ts';

const FORCED_PINS = { Alarm: Pin.E, LimitP: Pin.P, LimitQ: Pin.Q, Spare: Pin.X };

export function attachSimBoardModel(board: EmulatedBoard, rig: EmulatedRig, injector: FaultInjector): void {
  const top = board.getBlock();
  modelVersion(board, top.getBlock('AxiVersion'), { name: 'ScampSim', version: 1 });
  top.beforeAccess(rig.path.synchronize);
  attachAxisModel(top.getBlock('Encoder'), rig);
  attachPlcModel(top.getBlock('Plc'), rig);
  for (const [name, fiber] of Object.entries(rig.fibers)) {
    const path = `Fibre.${toNodeName(name)}`;
    top.setValueProvider(path, () => fiber.on);
    top.onWrite(path, (on) => (fiber.on = on === 1));
  }
  for (const member of ['encoder', 'card', 'tdet', 'xpm'] as const) {
    top.onFire(`PowerCycle.${toNodeName(member)}`, () => rig[member]?.board.restart());
  }
  for (const [deviceName, catalog] of Object.entries({ Condition: CONDITIONS, Fault: FAULTS })) {
    for (const name of Object.keys(catalog)) {
      const path = `${deviceName}.${toNodeName(name)}`;
      top.setValueProvider(path, () => injector.isInjected(name));
      top.onWrite(path, (on) => (on ? injector.canInject(name) && injector.inject(name) : injector.remove(name)));
    }
  }
}

function attachAxisModel(block: Block, rig: EmulatedRig): void {
  const { head } = rig;
  const getNumericField = (name: string): number => block.getField(name).getValue<number>();
  const applyMotion = (): void => {
    const motion = block.getField('Motion').getValue<string>();
    if (motion === 'Scan') head.startScan(getNumericField('Span'), getNumericField('Speed'));
    else if (motion === 'Move') head.moveTo(getNumericField('Target'), getNumericField('Speed'));
    else head.stop();
  };
  block.setValueProvider('Place', () => head.currentCounts);
  for (const name of ['Motion', 'Speed', 'Span', 'Target']) block.onWrite(name, applyMotion);
  block.onFire('Step', (counts) => head.moveBy(counts | 0));
  block.onFire('Glitch', (glitchCount) => Array.from({ length: glitchCount }, () => head.injectGlitch()));
  for (const [name, pin] of Object.entries(FORCED_PINS)) {
    block.setValueProvider(name, () => (head.forcedPins & pin) !== 0);
    block.onWrite(name, (on) =>
      head.applyChange(() => (head.forcedPins = on ? head.forcedPins | pin : head.forcedPins & ~pin)),
    );
  }
  block.onWrite('Index', (position) => head.applyChange(() => (head.index = position | 0)));
  block.onWrite('IndexWidth', (width) => head.applyChange(() => (head.indexWidth = width)));
  block.onWrite('FirmwareHomesOnIndex', (on) => rig.encoder && (rig.encoder.counter.homesOnIndex = on === 1));
  block.put('Speed', DEFAULT_SCAN.microradiansPerSecond);
  block.put('Span', DEFAULT_SCAN.spanMicroradians);
  block.put('Index', head.index);
  block.put('IndexWidth', head.indexWidth);
}

function attachPlcModel(block: Block, { plc }: EmulatedRig): void {
  if (!plc) return;
  block.setValueProvider('Running', () => plc.running);
  block.setValueProvider('FrameCount', () => plc.frameCount);
  block.onWrite('Running', (on) => (plc.running = on === 1));
  block.onWrite('Group', (group) => (plc.group = group));
  block.onWrite('Error', (error) => (plc.error = error));
  block.onWrite('FrameCount', (count) => (plc.frameCount = count));
  for (const packetFault of ['Drop', 'Duplicate', 'Reorder', 'Shorten'] as const)
    block.onFire(packetFault, () => plc.pendingFaults.push(packetFault));
}
