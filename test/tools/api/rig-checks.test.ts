import t from 'tap';
import { open } from '../../../tools/api/open.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

for (const [line, message] of [
  ['groups: { 0: { rate: 7Hz } }', /:2:22: "7Hz" is not a trigger rate/],
  ['runControl: { slowUpdate: 2Hx }', /:2:27: The SlowUpdate rate/],
  ['runControl: { transitionTimeout: 1h }', /:2:34: The transition timeout/],
  ['runControl: { slowValues: [Missing] }', /:2:28: .*"Missing"/],
  ['runControl: { scan: { node: Missing } }', /:2:29: .*"Missing"/],
  ['recorder: { experiment: a-b }', /:2:25: "a-b" must be/],
]) {
  t.test(`${line} is rejected with its location`, async (t) => {
    const rig = writeYamlFile(t, `boards: { Encoder: { board: encoder-kcu105, link: 'sim:' } }\n${line}`);
    await t.rejects(open({ rig }), { message });
  });
}
