import t from 'tap';
import { getAxis } from '../../../../devices/blocks/quadrature-counter/axis.ts';
import { createHomingDevice } from '../../../../devices/encoder/quadrature/homing-nodes.ts';
import { device } from '../../../../tree/model/index.ts';
import { createSoftwareTree } from '../../../support/software-tree.ts';

async function createHomingNodes(t, status) {
  const root = await createSoftwareTree(t, {
    Encoder: device('', { App: device('', { Fmc: device('', {}) }) }),
    Homing: createHomingDevice(undefined, { path: 'Encoder' }),
  });
  getAxis(root.Encoder.App.Fmc).readStatus = async () => status;
  return root.Homing;
}

for (const [status, expectedText, expectedSeverity] of [
  [{ state: 'homed', home: { method: 'index' } }, 'homed (index)', 'ok'],
  [{ state: 'not homed' }, 'not homed', 'ok'],
  [{ state: 'not homed', cause: 'a restart' }, 'not homed', 'warning'],
  [{ state: 'unknown', cause: 'no file' }, 'unknown (no file)', 'warning'],
]) {
  t.test(`${JSON.stringify(status)} is "${expectedText}", with the severity ${expectedSeverity}`, async (t) => {
    const homing = await createHomingNodes(t, status);
    t.equal(await homing.Status.get(), expectedText);
    t.hasStrict(await homing.health(), [{ severity: expectedSeverity }]);
  });
}
