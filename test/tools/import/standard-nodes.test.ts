import t from 'tap';
import { omitInitAfterConfig, removeStandardNodes } from '../../../tools/import/standard-nodes.ts';
import { describeClass, describeDevice, describeVariable } from '../../support/class-descriptions.ts';

const describeLocals = (...names) => names.map((name) => describeVariable(name, { kind: 'local' }));
const getNames = ({ nodes }) => nodes.map(({ name }) => name);

t.test("a Root loses pyrogue's nodes, and keeps a user's node that has a similar name", async (t) => {
  const child = describeDevice('Core', describeLocals('enable', 'ReadDevice', 'WriteDevice'));
  const nodes = [...describeLocals('enable', 'ReadDevice', 'PollEn'), child, ...describeLocals('Restart')];
  const { node } = removeStandardNodes({ ...describeClass(nodes), isRoot: true });
  t.strictSame(getNames(node), ['Core', 'Restart']);
  t.strictSame(getNames(node.nodes[0]), []);
});

t.test("a Device keeps nodes that are named like a Root's", async (t) => {
  t.strictSame(getNames(removeStandardNodes(describeClass(describeLocals('enable', 'CountReset'))).node), [
    'CountReset',
  ]);
});

t.test('InitAfterConfig is listed as omitted only if the Root sets it', async (t) => {
  const getReason = (isSet, omissions = []) => {
    const map = {};
    const nodes = [{ kind: 'local', name: 'InitAfterConfig', default: isSet }];
    omitInitAfterConfig(removeStandardNodes({ ...describeClass(nodes), isRoot: true }), map, omissions);
    return map.omitted?.InitAfterConfig;
  };
  t.equal(getReason(false), undefined);
  t.match(getReason(true), /use scamp exec Initialize/);
  t.match(getReason(true, [{ path: 'Feb.initialize()' }]), /the map omits that method/);
});
