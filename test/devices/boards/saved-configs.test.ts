import { join } from 'node:path';
import t from 'tap';
import { loadConfig } from '../../../tree/config/index.ts';
import { createMemoryLink } from '../../support/memory.ts';
import { projectDirectory, readJson } from '../../support/paths.ts';
import { openTree } from '../../support/trees.ts';

const getDataPath = (name: string): string => join(projectDirectory, 'test/data', name);

// Release 0093c64 saved these from random memory with the system monitor's Ref at 0, and loaded them
// into zeroed memory.
for (const kind of ['config', 'state']) {
  t.test(`a ${kind} file of release 0093c64 writes the same words as it did there`, async (t) => {
    const link = createMemoryLink();
    const root = await openTree(t, { board: 'encoder-kcu105', link, force: true });
    await loadConfig(root, getDataPath(`release-configs/encoder-kcu105.${kind}.yml`));
    t.strictSame(
      link.words,
      createMemoryLink(readJson(getDataPath('release-configs/encoder-kcu105.words.json'))).words,
    );
  });
}

// Rogue 6.18 saved each board's state with surf v2.79.0, axi-pcie-core v6.16.0, lcls-timing-core v3.12.2, l2si-core
// v3.8.4 and lcls2-pgp-fw-lib v7.2.3. The files keep the keys that release 0093c64 refused, and few members of arrays.
const CHANNEL_SETTINGS = ['EnableReg', 'RateType', 'RateSel', 'DestType', 'DestSel'];
const RECEIVER_SETTINGS = ['MsgNoDelay', ...CHANNEL_SETTINGS];
const USER_ALARM_LIMIT = 'AlarmThresholdReg_25_22[0]';
const EXPECTED_KEYS = {
  'encoder-kcu105': {
    written: [USER_ALARM_LIMIT, 'PhaseTarget', 'Mask', 'ResetLen', ...RECEIVER_SETTINGS],
    skipped: ['EnableAlignCheck', 'BypassFec', 'Override', 'Alm0', 'Ref', 'RawVuser[0]'],
  },
  'kcu1500-pgp4': { written: [USER_ALARM_LIMIT], skipped: ['GenSysmon', 'MemMapVersion'] },
  'kcu1500-lcls2-pgp4': {
    written: [USER_ALARM_LIMIT, ...RECEIVER_SETTINGS],
    skipped: ['RunState', 'ClinkDecaMode', 'EnableAlignCheck', 'TriggerEventBuffer[7]', 'EvrV2ChannelReg[7]'],
  },
  'kcu1500-tdet': { written: RECEIVER_SETTINGS, skipped: ['GenSysmon', 'FrameVersion'] },
  xpm: { written: [], skipped: ['RunState', 'MmcmPL119', 'CuGthRx'] },
};

for (const [board, expected] of Object.entries(EXPECTED_KEYS)) {
  t.test(`${board} loads the keys that upstream has added`, async (t) => {
    const root = await openTree(t, { board, link: 'sim:' });
    const { assignments, skipped } = await loadConfig(root, getDataPath(`upstream-configs/${board}.yml`));
    t.strictSame(new Set(assignments.map(([node]) => node.name)), new Set(expected.written));
    const skippedNames = new Set(skipped.map(({ path }) => path.split('.').at(-1)));
    t.strictSame(new Set(expected.skipped).difference(skippedNames), new Set());
  });
}
