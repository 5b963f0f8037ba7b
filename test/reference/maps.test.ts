import { basename } from 'node:path';
import t from 'tap';
import { registry } from '../../tools/api/registry.ts';
import { open } from '../../tools/api/open.ts';
import { createMemoryLink } from '../support/memory.ts';
import { listFilesWithPrefix, needsReference, readJson, getReferencePath } from '../support/paths.ts';

/** Where the firmware and Rogue's Python differ, the map follows the firmware. */
const CORRECTED = new Set(['misplaced', 'absent', 'readOnly']);
/** Rogue has these at other bits, reaches them through an alias, or lists as write-only what reads back or as writable what is fixed. */
const ALSO_CORRECTED =
  /\.Compl(En|And)$|EventBuilder\.State|UsTiming\.Rx|TimingFrameRx\.RxPllReset|TDetTiming.*(ClkSel|ModeSel)|TPGMini\.(PulseId|TStamp)Set/;

/** Upstream's corrections since the reference was recorded, by commit. The tests of each block check the new values. */
const CORRECTED_UPSTREAM = {
  'surf 3457cea78, signed codes': /SysMonUltraScale\.(Vrefn|SupplyOffset|AdcOffset|(Raw)?GainError)$/,
  'surf 3457cea78, user supplies in volts': /SysMonUltraScale\.(Max|Min)?Vuser\[/,
  'lcls-timing-core c478e26, one-byte bins': /(GthRxAlignCheck\[\d\]|UsGthRx)\.PhaseCount\[/,
  'lcls-timing-core 7418e1e, 16 bits': /(GthRxAlignCheck\[\d\]|UsGthRx)\.LastPhase$/,
};
/** surf 3457cea78 also made the voltage steps exact, and added the external reference's temperature scale. */
const MAX_SYSMON_DIFFERENCE = { V: 0.003, degC: 1.4 };

const isCorrected = ({ hw, path }) =>
  CORRECTED.has(hw) || [ALSO_CORRECTED, ...Object.values(CORRECTED_UPSTREAM)].some((pattern) => pattern.test(path));

function matchesDisplay({ node, value, display }, expected) {
  const tolerance = node.parent.name === 'AxiSysMonUltraScale' && MAX_SYSMON_DIFFERENCE[node.info.units];
  return tolerance ? Math.abs(value - Number(expected)) <= tolerance : display === expected;
}

/** Each node of a reference map, with its path and address. */
function nodesOf(map) {
  const instances = [{ path: '', type: map.rootType, address: '0' }, ...map.instances];
  return instances.flatMap(({ path, type, address, stub }) =>
    (stub ? [] : map.types[type].nodes).flatMap((node) =>
      Array.from({ length: node.count ?? 1 }, (_, index) => ({
        ...node,
        path: `${path}${path && '.'}${node.name.replace('{i}', index)}`,
        address: Number(address) + Number(node.offset) + index * Number(node.stride ?? 0),
      })),
    ),
  );
}

function differences(root, theirs) {
  const { info } = root.node(theirs.path);
  if (theirs.kind === 'device') return theirs.viaProxy || info.address === theirs.address ? [] : ['address'];
  if (theirs.bitSize === undefined) return [];
  const expected = {
    place: 8 * theirs.address + (theirs.bitOffset ?? 0),
    bits: theirs.valueBits ?? theirs.bitSize,
    length: theirs.numValues,
    access: theirs.kind === 'command' ? undefined : (theirs.mode ?? 'RW').toLowerCase(),
  };
  const ours = { ...info, place: 8 * info.address + info.bit };
  const wrong = Object.keys(expected).filter((key) => ours[key] !== expected[key]);
  const checksReset = theirs.reset !== undefined && info.reset !== undefined && !/ModeSelEn/.test(theirs.path);
  return checksReset && Number(info.reset) !== Number(theirs.reset) ? [...wrong, 'reset'] : wrong;
}

t.test('the maps agree with what Rogue has', needsReference, async (t) => {
  for (const file of listFilesWithPrefix(getReferencePath('boards'), '').filter((name) => name.endsWith('.json'))) {
    const board = basename(file, '.json');
    await t.test(board, { skip: !registry.boards.findEntry(board) && 'no such board here' }, async (t) => {
      const nodes = nodesOf(readJson(file));
      const corrected = new Set(nodes.filter(isCorrected).map(({ path }) => path));
      const link = createMemoryLink(readJson(getReferencePath(`boards/decode/${board}.memory.json`)));
      const root = await open({ board, link, exclusive: true, force: true });
      const wrong = nodes.flatMap((node) =>
        corrected.has(node.path) ? [] : differences(root, node).map((what) => `${node.path}: ${what}`),
      );
      t.strictSame(wrong, [], `${nodes.length} nodes have the same path, place, width, access and reset value`);

      const shown = Object.entries(readJson(getReferencePath(`boards/decode/${board}.values.json`)));
      const comparable = shown.filter(([path]) => !corrected.has(path));
      const readings = await root.readAll(comparable.map(([path]) => path));
      const misread = readings.filter((reading, index) => !matchesDisplay(reading, comparable[index][1]));
      t.strictSame(
        misread.map(
          ({ node, display, error }) =>
            `${node.path}: ${error?.message ?? display}, not ${new Map(shown).get(node.path)}`,
        ),
        [],
        `${comparable.length} of ${shown.length} values decode as Rogue showed them`,
      );
      t.strictSame(link.getWrites(), [], 'nothing was written');
      await root.close();
    });
  }
});
