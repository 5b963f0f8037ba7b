import { resolve } from 'node:path';
import t from 'tap';
import { formatSubmission, parseSubmission } from '../../../devices/daq/submission.ts';
import { device, local } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';

t.test('settings are checked values by relative path, and only a nonempty file path is resolved', async (t) => {
  const filePath = local('', '', { isFilePath: true });
  const nodes = { Output: filePath, Empty: filePath, Label: local('', ''), Count: local('', 0) };
  const root = await createSoftwareTree(t, { Server: device('', nodes) });
  const settings = { Output: 'runs', Empty: '', Label: 'runs', 'Cou*': '5', Omitted: undefined };
  t.strictSame(
    parseSubmission(formatSubmission(root.node('Server'), { command: 'Step', settings, events: 3, id: 'x' })),
    {
      command: 'Step',
      settings: { Output: resolve('runs'), Empty: '', Label: 'runs', Count: 5 },
      events: 3,
      id: 'x',
    },
  );
});

for (const settings of ['null', '[]', '5']) {
  t.test(`the settings ${settings} are rejected`, async (t) => {
    t.throws(() => parseSubmission(`{"command": "Start", "settings": ${settings}}`), /"settings" must be an object/);
  });
}

t.test('an unknown command is rejected', async (t) => {
  t.throws(() => parseSubmission('{"command": "Stop"}'), /"command" must be Configure, .*; received "Stop"/);
});
