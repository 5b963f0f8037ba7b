// Imports every Device class of surf, axi-pcie-core, lcls-timing-core and l2si-core, and prints the counts.
import { execFileSync } from 'node:child_process';
import t from 'tap';
import { importClass } from '../../../tools/import/import-class.ts';
import { PythonError, PythonSession } from '../../../tools/import/python-session.ts';
import { countNodes } from '../../../tools/import/summary.ts';
import { mountBoard, buildTree } from '../../../tree/access/index.ts';
import { parseUserMap } from '../../../tree/config/user-map.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { needsRogue, roguePython } from '../../support/paths.ts';

const libraries = process.env.SCAMP_PYROGUE_LIBRARIES;
const skip = needsRogue.skip || (!libraries && 'SCAMP_PYROGUE_LIBRARIES is not a PYTHONPATH of the pyrogue libraries');
const TIMEOUT_MS = 1_800_000;

const LIST_CLASSES = `
import importlib, json, pkgutil, pyrogue
classes = []
for package in map(importlib.import_module, ['surf', 'axipcie', 'LclsTimingCore', 'l2si_core']):
    for entry in pkgutil.walk_packages(package.__path__, package.__name__ + '.'):
        try:
            members = vars(importlib.import_module(entry.name))
        except ImportError:
            continue
        classes += [[entry.name, name] for name, value in members.items() if isinstance(value, type)
                    and issubclass(value, pyrogue.Device) and (value.__module__, value.__name__) == (entry.name, name)]
print(json.dumps(classes))
`;

const REQUIRED_ARGUMENTS = {
  AdcDdrPatternTester: { channels: '4', fcoLanes: '1', sampleBits: '14' },
  AxiStreamTimerChannel: { NEvents: '2', NStreams: '2' },
  ClockManager: { type: 'MMCME2' },
  CmsLowSpeedIo: { moduleType: 'QSFP' },
  EyeScan: { family: 'GTYE4' },
  FirFilterMultiChannel: { numberTaps: '4', coeffWordBitSize: '12' },
  FirFilterSingleChannel: { numberTaps: '4', coeffWordBitSize: '12' },
  GigEthGtx7: { gtxe2_read_only: 'True' },
  Si570: { factory_freq: '156.25' },
  _SpdPageProxy: { spa0Offset: '0x1000', spa1Offset: '0x2000' },
};

/** Opens the map, and returns the converted paths that its tree does not have. */
async function listMissingPaths({ text, nodes }) {
  const clock = new VirtualClock();
  const board = await mountBoard(parseUserMap(text), createMemoryLink(), clock, { url: 'custom:' });
  await using root = await buildTree('Root', board, clock);
  const hasPath = (path) => path.split('.').reduce((node, name) => node?.child(name), root);
  return nodes.filter(({ path, node }) => node && !hasPath(path)).map(({ path }) => path);
}

t.setTimeout(TIMEOUT_MS);

t.test('the libraries import with the paths and values of pyrogue', { skip, timeout: TIMEOUT_MS }, async (t) => {
  process.env.PYTHONPATH = libraries;
  const classes = JSON.parse(
    execFileSync(roguePython, ['-c', LIST_CLASSES], { encoding: 'utf8' }).trim().split('\n').at(-1),
  );
  await using session = new PythonSession(roguePython);
  const directChildren = [];
  const differences = [];
  const failures = [];
  let builtCount = 0;
  let valueCount = 0;
  let uncheckedCount = 0;
  for (const [module, className] of classes) {
    const source = { module, className, args: REQUIRED_ARGUMENTS[className] ?? {} };
    try {
      const result = await importClass(session, source, []);
      const missingPaths = await listMissingPaths(result);
      if (missingPaths.length > 0) failures.push(`${className} has no ${missingPaths.join(', ')}`);
      directChildren.push(...result.nodes.filter(({ path }) => !path.includes('.')));
      differences.push(...result.check.differences.map((difference) => ({ className, ...difference })));
      valueCount += result.check.valueCount;
      uncheckedCount += result.check.uncheckedPaths.length;
    } catch (error) {
      if (error.cause instanceof PythonError) continue;
      failures.push(`${className}: ${error.message}`);
    }
    builtCount++;
  }

  const importedCount = builtCount - failures.length;
  const counts = countNodes(directChildren);
  t.comment(`${classes.length} classes, ${builtCount} built, ${importedCount} imported`);
  t.comment(`${valueCount} values compared, ${differences.length} different, ${uncheckedCount} variables not compared`);
  for (const [category, { imported, total }] of Object.entries(counts))
    t.comment(`${category}: ${imported} of ${total} (${((100 * imported) / total).toFixed(1)}%)`);
  for (const failure of failures) t.comment(failure);

  t.ok(importedCount >= 205, 'at least 205 classes import');
  t.strictSame(differences, [], 'no value differs');
  t.ok(counts.registers.imported >= 0.99 * counts.registers.total, 'at least 99% of RemoteVariables are imported');
  t.ok(
    counts.linkVariables.imported >= 0.75 * counts.linkVariables.total,
    'at least 75% of LinkVariables are imported',
  );
  t.ok(counts.commands.imported >= 0.75 * counts.commands.total, 'at least 75% of commands are imported');
});
