import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { open } from '../../tools/api/open.ts';
import { compareConfigLoads, importApplication } from '../support/imported-applications.ts';
import { needsRogue } from '../support/paths.ts';

const CONFIGURATION = `CameraRoot:
  Card: { Gain: 1 }
  Feb[:]: { Mode: Fast, Exposure: '10' }
  Feb[1]: { Gain: 0 }
`;

t.test('a Root with a card and two lanes', needsRogue, async (t) => {
  const directory = t.testdir({ 'settings.yml': CONFIGURATION });
  const source = { module: join(import.meta.dirname, 'camera_root.py'), className: 'CameraRoot', args: {} };
  const application = await importApplication(directory, source);
  const { board, summary } = application;
  const files = [{ file: join(directory, 'settings.yml') }];

  t.test("the summary has the card's link, and names SRPv0", async (t) => {
    t.equal(summary.link, 'pcie:/dev/datadev_0');
    t.match(summary.omitted.find(({ path }) => path === 'Legacy').reason, /SRPv0/);
  });

  t.test('a command may set a read-only LocalVariable', async (t) => {
    await using root = await open({ board, sim: true });
    await root.node('StartRun').exec();
    t.equal(await root.node('RunState').get(), true);
  });

  t.test('a load writes what Rogue writes, and lists the omitted settings and InitAfterConfig', async (t) => {
    const [{ differences, omitted, wordCount }] = await compareConfigLoads(application, files);
    t.strictSame([differences, wordCount], [[], 3]);
    t.strictSame(omitted, ['Feb[0].Exposure', 'Feb[1].Exposure', 'InitAfterConfig']);
  });

  t.test('the comparison detects a field at the wrong position', async (t) => {
    writeFileSync(board, readFileSync(board, 'utf8').replaceAll('bit: 8', 'bit: 9'));
    const [{ differences }] = await compareConfigLoads(application, files);
    t.ok(differences.includes('Feb[1].Mode: expected 0x100, actual 0x0'));
  });
});
