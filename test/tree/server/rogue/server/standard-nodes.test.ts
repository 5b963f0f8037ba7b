import t from 'tap';
import { SystemLog, buildStandardNodes } from '../../../../../tree/server/rogue/server/standard-nodes.ts';
import { openBoard } from './served-board.ts';

t.test('SystemLog has the last 100 entries until ClearLog runs', async (t) => {
  const systemLog = new SystemLog();
  const nodes = await buildStandardNodes((await openBoard(t)).root, systemLog, '1', async () => {});
  for (let index = 0; index <= 100; index++)
    systemLog.addEntry({ time: '1970-01-01T00:00:02Z', who: 'a', op: 'set', what: `Word=${index}` });
  const entries = JSON.parse(await nodes.SystemLog.get());
  t.equal(entries.length, 100);
  t.has(entries[0], { created: 2, message: 'set Word=1', levelName: 'INFO' });
  await nodes.ClearLog.exec();
  t.equal(await nodes.SystemLog.get(), '[]');
});

t.test('LoadConfig requires a file name', async (t) => {
  const files = [];
  const { root } = await openBoard(t);
  const nodes = await buildStandardNodes(root, new SystemLog(), '1', async (file) => void files.push(file));
  await t.rejects(nodes.LoadConfig.exec(''), /must not be empty/);
  await nodes.LoadConfig.exec('a.yml');
  t.strictSame(files, ['a.yml']);
});
