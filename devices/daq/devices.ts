// Adds the DAQ's devices to a tree. Their implementation is loaded on first use.
import type { Members, Node } from '../../tree/model/index.ts';
import type { Daq } from './daq.ts';
import type { DaqLoader } from './detector.ts';
import { type DaqOptions, type Layout, createLayout } from './layout.ts';
import { createRecorderDevice } from './nodes/recorder-nodes.ts';
import { createRunControlDevice } from './nodes/run-control-nodes.ts';

const daqFactories = new WeakMap<object, () => Promise<Daq>>();

/** Returns the implementation of a tree's RunControl, and loads it if necessary. */
export async function findDaq(node: Node): Promise<Daq | undefined> {
  const state = node.child('RunControl')?.child('State');
  await state?.get();
  return state && daqFactories.get(state.tree)?.();
}

function createLoader(layout: Layout): DaqLoader {
  let instance: Promise<Daq> | undefined;
  return (context) => {
    daqFactories.set(context.device.tree, () => instance!);
    return (instance ??= Promise.all([
      import('./daq.ts'),
      layout.loadTriggerMaster(),
      layout.absolute?.definition.load(context.clock),
    ]).then(([{ Daq }, Master, absolute]) => new Daq(context, layout, Master, absolute)));
  };
}

export type DaqDevices = {
  RunControl: ReturnType<typeof createRunControlDevice>;
  Recorder: ReturnType<typeof createRecorderDevice>;
};

/** Returns the devices that are siblings of the boards; none if no board has a detector. */
export function createDaqDevices(options: DaqOptions): Members {
  const layout = createLayout(options);
  if (!layout) return {};
  const loadDaq = createLoader(layout);
  const detectorDevices = layout.receivers
    .toReversed()
    .map((receiver) => receiver.definition.createDevices?.(loadDaq, receiver));
  return {
    RunControl: createRunControlDevice(layout, loadDaq),
    Recorder: createRecorderDevice(layout.recorder, loadDaq),
    ...Object.assign({}, ...detectorDevices),
    ...layout.absolute?.definition.createDevices(loadDaq),
  };
}
