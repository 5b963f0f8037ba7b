import t from 'tap';
import { listCards } from '../../../../tree/transport/pcie/list-cards.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';
import { createMockLibc, replaceSystemCalls } from './mock-libc.ts';

for (const [image, laneFields] of [
  ['Pgp4', { lanesUp: [0] }],
  ['TDet', {}],
] as const) {
  t.test(`a ${image} card is listed ${image === 'Pgp4' ? 'with' : 'without'} its lanes`, async (t) => {
    const { driver, libc } = createMockLibc(image);
    await replaceSystemCalls(t, libc);
    const createPath = createTemporaryDirectory(t);
    const device = createPath('datadev_0', '');
    t.strictSame(await listCards(createPath()), [
      { device, link: `pcie:${device}`, image, firmwareVersion: 0, ...laneFields },
    ]);
    t.equal(driver.openDescriptors.size, 0);
  });
}
