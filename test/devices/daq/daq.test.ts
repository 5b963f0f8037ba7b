import t from 'tap';
import { findDaq } from '../../../devices/daq/devices.ts';
import { openRig } from './runs.ts';

t.test('each nonzero fault counter is a warning that names its source', async (t) => {
  const { root, control } = await openRig(t);
  await control.Configure.exec();
  const daq = await findDaq(root);
  t.strictSame(daq.listWarnings(), []);
  Object.assign(daq.getCounts(1), { missing: 1, unexpectedTransitions: 2, firstOrderFault: 'At pulse 5' });
  t.strictSame(daq.listWarnings(), ['Tdet: 1 frames never arrived.', 'Tdet: Transitions out of order: 2. At pulse 5.']);
});

t.test('a submitted scan uses its own settings', async (t) => {
  const { control } = await openRig(t);
  const settings = { 'RunControl.Scan.Steps': 2, 'RunControl.Scan.Events': 3 };
  await control.Submit.exec(JSON.stringify({ command: 'RunScan', settings }));
  t.strictSame([await control.Steps.get(), await control.Events.get()], [2, 6]);
});
