import t from 'tap';
import { parse } from 'yaml';
import { WriteLog, formatInput } from '../../../gui/core/write-log.ts';

for (const [info, value, expected] of [
  [{ type: 'string' }, 'a\tb', 'a\tb'],
  [{ type: 'float', format: '.1f' }, 0.125, '0.125'],
  [{ type: 'bool' }, true, 'True'],
]) {
  t.test(`the input text of a ${info.type} loses no information`, async (t) => {
    t.equal(formatInput({ info }, value), expected);
  });
}

t.test('the sequence omits failed and pending operations', async (t) => {
  const log = new WriteLog();
  await log.recordOperation('a', { exec: 'A' }, async () => {});
  await t.rejects(log.recordOperation('b', { exec: 'B' }, () => Promise.reject(new Error('No reply.'))));
  void log.recordOperation('c', { exec: 'C' }, () => new Promise(() => {}));
  t.strictSame(
    log.entries.map(({ outcome }) => outcome),
    ['done', { failure: 'No reply.' }, 'pending'],
  );
  t.strictSame(parse(await log.formatSequence()).steps, [{ exec: 'A' }]);
});
