import t from 'tap';
import { MAX_INJECTIONS, generateSchedule } from '../../../devices/data-master/generate.ts';

const getAttribute = (text, node, name) => new RegExp(`^  "SIS18_${node}" \\[.* ${name}="(\\d+)"`, 'm').exec(text)?.[1];

for (const [mode, injections, requests, repeatCount, endPeriodNs] of [
  ['multimulti', 1, ['352'], undefined, '16000000'],
  ['multimulti', 3, ['352'], '2', '16000000'],
  ['booster', 1, ['352'], undefined, '16000000'],
  ['booster', 3, ['352', '354', '354'], undefined, '300000000'],
]) {
  t.test(`${mode} with ${injections} injections has the requests ${requests}`, async (t) => {
    const text = generateSchedule({ mode, injections, spacingMs: 100 });
    t.strictSame(text.match(/(?<=evtno=")35[24]/g), requests);
    t.equal(getAttribute(text, 'Repeat', 'qty'), repeatCount);
    t.equal(getAttribute(text, 'InjectionEnd', 'tperiod'), endPeriodNs);
  });
}

t.test('the injection count is an integer from 1 to 300', async (t) => {
  for (const injections of [0, 1.5, MAX_INJECTIONS + 1])
    t.throws(() => generateSchedule({ mode: 'booster', injections }), /injections must be an integer from 1 to 300/);
  t.doesNotThrow(() => generateSchedule({ mode: 'booster', injections: MAX_INJECTIONS }));
});

t.test('a pattern name with a quote is rejected', async (t) => {
  t.throws(() => generateSchedule({ mode: 'booster', injections: 1, pattern: 'a"' }), /pattern must be 1 to 64/);
});
