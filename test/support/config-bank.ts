// A small tree with every kind of value, and configurations for it. test/interop/rogue_config.py builds the same tree.
import { loadConfig } from '../../tree/config/index.ts';
import { createTemporaryDirectory } from './programs.ts';
import { openSourceBoard } from './source-board.ts';

const MAP = `name: Root
nodes:
  Bank:
    nodes:
      Gain: { offset: 0, length: 4 }
      Count: { offset: 0x10 }
      Trim: { offset: 0x14, type: int }
      Lit: { offset: 0x18, bit: 0, type: bool }
      Mode: { offset: 0x1c, bits: 2, enum: { 0: Dark, 1: Slow, 2: Fast, 3: '1' } }
      Scale: { offset: 0x20, type: float }
      Wide: { offset: 0x28, bits: 64 }
      Tap: { offset: 0x40, count: 4, stride: 4 }
      Channel: { offset: 0x100, count: 4, stride: 0x10, nodes: { Delay: { offset: 0 }, Width: { offset: 4 } } }
`;

/** A configuration of `Bank`. Each `|` in `entries` separates two lines. */
export const formatConfig = (entries) => `Root:\n  Bank:\n    ${entries.split('|').join('\n    ')}\n`;

export async function openBank(t) {
  const createFile = createTemporaryDirectory(t);
  const root = await openSourceBoard(t, createFile('bank.yml', MAP));
  /** The values that loading `name` writes and that are not 0, as raw numbers by path below `Bank`. */
  async function loadValues(name) {
    const { assignments } = await loadConfig(root, name);
    const values = assignments.map(([{ path, info }, value]) => [
      path.replace('Bank.', ''),
      Number(info.enum ? Object.values(info.enum).indexOf(value) : value),
    ]);
    return Object.fromEntries(values.filter(([, value]) => value !== 0));
  }
  return { root, createFile, loadValues };
}

const indexValues = (format, values) =>
  Object.fromEntries(values.flatMap((value, index) => (value ? [[format.replace('#', index), value]] : [])));
const getGains = (...values) => indexValues('Gain[#]', values);
const getTaps = (...values) => indexValues('Tap[#]', values);
const getDelays = (...values) => indexValues('Channel[#].Delay', values);

/** Entries with one meaning, and the values that they write. */
export const UNAMBIGUOUS = {
  'Count: 1,234,567': { Count: 1_234_567 },
  "Trim: '-1,234'": { Trim: -1234 },
  'Count: 1e3': { Count: 1000 },
  'Count: 1.5E3': { Count: 1500 },
  'Wide: 1e18': { Wide: 1e18 },
  "Count: '5.0'": { Count: 5 },
  'Count: 1__0_': { Count: 10 },
  'Count: 0x_ff': { Count: 255 },
  'Count: 0X1F': { Count: 31 },
  'Count: 0o17': { Count: 15 },
  'Count: 0b101': { Count: 5 },
  'Count: +07': { Count: 7 },
  'Count: 5# comment': { Count: 5 },
  'Count: (5)': { Count: 5 },
  "Trim: '- 5'": { Trim: -5 },
  'Count: yes': { Count: 1 },
  "Count: 'True'": { Count: 1 },
  "Count: !!int '0x10'": { Count: 16 },
  'Lit: TRUE': { Lit: 1 },
  'Lit: 0x01': { Lit: 1 },
  'Mode: Fast': { Mode: 2 },
  'Mode: 0x2': { Mode: 2 },
  'Mode: True': { Mode: 1 },
  "Mode: '1'": { Mode: 3 },
  'Scale: 1_0.5': { Scale: 10.5 },
  'Scale: 25e-2': { Scale: 0.25 },
  'Scale: 0x10': { Scale: 16 },
  'Gain: [1, 2, 3, 4]': getGains(1, 2, 3, 4),
  "Gain: '[0x1, 0x2,|  0x3,]'": getGains(1, 2, 3),
  "Gain: '[1.0, True, 1e3]'": getGains(1, 1, 1000),
  'Gain: (1, 2)': getGains(1, 2),
  'Gain: 1,234,567': getGains(1, 234, 567),
  "Gain: '[]'": {},
  'Gain: { 3: 1, 0x1: [5, 6] }': getGains(0, 5, 6, 1),
  'Gain[-1]: 5': getGains(0, 0, 0, 5),
  'Gain[0x2]: 5': getGains(0, 0, 5),
  'Gain[1]: [5, 6]': getGains(0, 5, 6),
  'Gain[*]: 5': getGains(5, 5, 5, 5),
  'Gain[:]: [5]': getGains(5, 5, 5, 5),
  'Gain[0:4:2]: 5': getGains(5, 0, 5),
  'Gain[-3:-1]: 100,200': getGains(0, 100, 200),
  'Gain[::-1]: 1, 2, 3, 4': getGains(4, 3, 2, 1),
  'Gain[1:99]: [5, 6]': getGains(0, 5, 6),
  'Tap[01]: 5': getTaps(0, 5),
  'Tap[*]: 1,234': getTaps(1234, 1234, 1234, 1234),
  'Tap[3:0:-2]: 5': getTaps(0, 5, 0, 5),
  'Channel[1::2]: { Delay: 9 }': getDelays(0, 9, 0, 9),
  'Channel[-2:]: { Delay: 9 }': getDelays(0, 0, 9, 9),
  'Channel[*]: { Delay: 9 }|Channel[1]: { Delay: 2 }': getDelays(9, 2, 9, 9),
  'Channel[0]: &base { Delay: 9 }|Channel[1]: { <<: *base }|Channel[2]: { <<: *base, Delay: 2 }': getDelays(9, 9, 2),
  'Channel[0]: { enable: False, Delay: 1 }': {},
  'Channel[0]: { enable: False }|Channel[:2]: { Delay: 1 }': getDelays(0, 1),
  'Channel[0]: { enable: False, Delay: 1 }|Channel[*]: { enable: True }': getDelays(1),
  'Count: 0x10|Trim: 1|Count: 16': { Count: 16, Trim: 1 },
  'Mode: Fast|Mode: 2': { Mode: 2 },
  'Channel[0]: { Delay: 1 }|Channel[0]: { Width: 2, Delay: 1 }': { ...getDelays(1), 'Channel[0].Width': 2 },
};

/** Entries that a person and Rogue read differently: the values that Rogue writes, and the expected error. */
export const AMBIGUOUS = {
  'Count: 010': [{ Count: 8 }, /10 as written and 8 in Rogue/],
  'Count: 1:30': [{ Count: 90 }, /a time or a ratio as written and 90 in Rogue/],
  'Count: 0,123': [{ Count: 123 }, /a decimal fraction as written and 123 in Rogue/],
  "Count: '1.5'": [{ Count: 1 }, /1.5 as written and 1 in Rogue/],
  'Count: 15e-1': [{ Count: 1 }, /1.5 as written and 1 in Rogue/],
  'Wide: 9007199254740993e0': [{ Wide: 2 ** 53 }, /9007199254740993e0, which Rogue rounds to 9007199254740992/],
  'Lit: 2': [{ Lit: 1 }, /true or false; received 2. Rogue reads every nonzero integer as true/],
  'Mode: 1': [{ Mode: 1 }, /the label "1" \(raw 3\) as written and raw 1 in Rogue/],
  'Gain: 5': [getGains(5), /every element as written and the first element only in Rogue/],
  'Gain: { -1: 5 }': [getGains(5), /the last element as written and the first element in Rogue/],
  'Gain[0-3]: 5': [getGains(0, 5), /the range 0 to 3 as written and the index -3 in Rogue.*\[0:4\]/],
  'Gain[1]: 1,234': [getGains(0, 1, 234), /the number 1234 as written and a list of 2 values in Rogue/],
  'Gain[0:4]: 1,234': [getGains(1, 234), /the number 1234 as written and a list of 2 values in Rogue/],
  'Gain[0:2]: [5, 6, 7]': [getGains(5, 6), /selects 2 elements; received 3 values. Rogue discards the last 1/],
  'Tap[0:2]: 100,200': [getTaps(100_200, 100_200), /a list of 2 values as written and the number 100200 in Rogue/],
  'Channel[0]: { enable: 0, Delay: 1 }': [getDelays(1), /False as written and True in Rogue/],
  'Count: 1|Count: 2': [
    { Count: 2 },
    /:4:5: Duplicate key "Count".*:3:5, Bank.Count is 0x1 as written and 0x2 in Rogue/,
  ],
  'Channel[0]: { <<: { Delay: 1, Delay: 2 } }': [getDelays(2), /Delay is 0x1 as written and 0x2 in Rogue/],
  'Channel[0]: { enable: False, Delay: 1, enable: True }': [getDelays(1), /is False as written and True in Rogue/],
  'Channel[0]: { Width: 2 }|Channel[0]: { Delay: 1 }': [getDelays(1), /Width is 0x2 as written and unchanged in Rogue/],
  'Tap[0]: 1|Tap[*]: 2|Tap[0]: 1': [getTaps(2, 2, 2, 2), /:5:5: Bank.Tap\[0\] is 0x1 as written and 0x2 in Rogue/],
};

/** Entries that Rogue also rejects, and the expected error. */
export const INVALID = {
  'Cuont: 1': /has no "Cuont". Did you mean "Count"/,
  'Chanel[1::2]: { Delay: 1 }': /has no "Chanel\[1::2\]"/,
  'Channel[4:]: { Delay: 1 }': /It has Channel\[0\] to Channel\[3\]/,
  'Channel[0]: { enable: False, Dealy: 1 }|Channel[*]: { enable: True }': /has no "Dealy"/,
  'Count[0]: 1': /has no "Count\[0\]"/,
  'Count: 12,34': /Count must be .*"12,34"/,
  'Count: 1.000': /1 as written and a float in Rogue/,
  'Scale: 1,234': /Scale must be a number/,
  'Gain[-5]: 1': /It has Gain\[0\] to Gain\[3\]/,
  'Gain[::0]: 1': /step of a slice must not be 0/,
  'Gain[0:1:1:1]: 1': /at most 3 parts/,
  'Gain[all]: 1': /must be an integer, \* or start:stop:step/,
  'Gain[*]: [5, 6]': /selects 4 elements; received 2 values/,
  'Gain[3]: [5, 6]': /Gain\[3\] must be a list of at most 1 values; received 2/,
  'Gain: [1, 2, 3, 4, 5]': /at most 4 values; received 5/,
};
