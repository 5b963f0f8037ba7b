import t from 'tap';
import { AbsentBlocks } from '../../../devices/regression/absent-blocks.ts';
import { Checks } from '../../../devices/regression/checks.ts';
import { Skipped, addTitlePrefix } from '../../../devices/regression/test.ts';
import { ExpectationError, UnavailableError, aggregateErrors } from '../../../tree/base/errors.ts';
import { check, device, local, variable } from '../../../tree/model/index.ts';
import { createSoftwareTree } from '../../support/software-tree.ts';
import { captureError } from '../../support/trees.ts';

const Phy = device('', {
  Level: local('', 0),
  Unreadable: variable('', { type: 'uint', get: () => Promise.reject(new UnavailableError('No reply.')) }),
});
const health = [check('Level', ['Phy.Level'], () => 'Too low.'), check('Unread', ['Phy.Unreadable'], () => undefined)];
const root = await createSoftwareTree(t, {
  Lane: device('', { Phy, PhyCount: local('', 0) }, { health }),
  Other: local('', 0),
});
const absent = new AbsentBlocks(root, ['Lane.Phy.Level', 'Lane.Phy']);
const SKIP_REASON = 'Lane.Phy is absent (bench.absent)';

const listPaths = (nodes) => nodes.map(({ path }) => path);

t.test('findBlocksUnder returns only the outermost absent blocks of a subtree', async (t) => {
  t.strictSame(
    [root, root.Lane.Phy, root.Other].map((node) => listPaths(absent.findBlocksUnder(node))),
    [['Lane.Phy'], ['Lane.Phy'], []],
  );
});

t.test('the nodes of an absent block are absent, and its parent and siblings are present', async (t) => {
  const nodes = [root.Lane, root.Lane.Phy, root.Lane.Phy.Level, root.Lane.PhyCount];
  t.strictSame(listPaths(absent.filterPresentNodes(nodes)), ['Lane', 'Lane.PhyCount']);
  t.equal(absent.getSkipReason(nodes), SKIP_REASON);
});

for (const [pattern, message] of [
  ['Missing', /^Invalid path "Missing" in bench\.absent\./],
  ['Missing*', /^Invalid path "Missing\*" in bench\.absent\./],
  ['', /The pattern matches the root\.$/],
]) {
  t.test(`the pattern "${pattern}" is rejected`, async (t) => {
    t.throws(() => new AbsentBlocks(root, [pattern]), { name: 'InputError', message });
  });
}

for (const [paths, expected] of [
  [['Lane.Phy', 'Lane.Phy.Level'], SKIP_REASON],
  [['Lane.Phy.Level', 'Other'], undefined],
  [['Lane.PhyCount'], undefined],
]) {
  t.test(`an error at ${paths} is ${expected ? 'a' : 'no'} skip reason`, async (t) => {
    const error = aggregateErrors(paths.map((path) => new ExpectationError('Failed.', { path })));
    t.equal(absent.getSkipReasonForError(error), expected);
  });
}

t.test('an error that is not a ScampError is no skip reason', async (t) => {
  t.equal(absent.getSkipReasonForError(Object.assign(new TypeError('Failed.'), { path: 'Lane.Phy' })), undefined);
});

t.test('a health check above an absent block is skipped only if its input cannot be read', async (t) => {
  const checks = new Checks({ root, absent });
  t.type(await captureError(checks.assertHealthy(root, 'Unread')), Skipped);
  await t.rejects(checks.assertHealthy(root, 'Level'), /Too low/);
});

t.test('a title has the path of its node, or the name of the root', async (t) => {
  t.strictSame(
    [root, root.Lane.Phy].map((node) => addTitlePrefix(node, 'locks')),
    ['Root: locks', 'Lane.Phy: locks'],
  );
});
