import { dirname, join } from 'node:path';
import t from 'tap';
import { loadSettings } from '../../../devices/feedback/settings.ts';
import { writeYamlFile } from '../../support/yaml-files.ts';

const loadDevices = (t, devices) =>
  loadSettings(writeYamlFile(t, `fcom: { to: '127.0.0.1:4586' }\ndevices: [${devices}]\n`));

t.test('omitted settings have their defaults', async (t) => {
  const settings = loadDevices(t, '{ name: BPMS:LI21:201, emulate: bpm }');
  t.hasStrict(settings, { pulses: 'emulator', timeslots: [1, 4], send: 'every', timeoutMs: 6 });
  t.hasStrict(settings.devices[0], { elements: ['X', 'Y', 'TMIT'], id: 0x104900d1, type: 'float', toEpics: false });
});

t.test('elements are named after their PVs', async (t) => {
  t.strictSame(loadDevices(t, '{ name: A, id: 0x10080008, pv: [B:X, B:Y] }').devices[0].elements, ['X', 'Y']);
});

for (const [title, devices, message] of [
  ['no source', '{ name: A }', /A must have exactly one of/],
  ['two sources', '{ name: A, pv: B, path: C }', /A must have exactly one of/],
  ['an encoder with emulated pulses', '{ name: A, encoder: E }', /must name a receiver/],
  ['an undeclared destination', '{ name: A, pv: B, to: epics }', /no destination/],
  ['a wrong element count', '{ name: A, emulate: bpm, elements: [X] }', /3 distinct "elements"/],
  ['no derivable id', '{ name: A, pv: B }', /"id" is required/],
  ['an invalid id', '{ name: A, pv: B, id: 5 }', /FCOM id/],
  ['a repeated name', '{ name: A, pv: B, id: 0x10080008 }, { name: A, pv: B, id: 0x10080009 }', /listed twice/],
  ['a repeated id', '{ name: A, pv: B, id: 0x10080008 }, { name: C, pv: B, id: 0x10080008 }', /C and A both/],
]) {
  t.test(`a device with ${title} is rejected`, async (t) => {
    t.throws(() => loadDevices(t, devices), { message });
  });
}

const BOTH_OUTPUTS = "fcom: { to: '127.0.0.1' }\nepics: { prefix: P }";

for (const [outputs, to, expected] of [
  [BOTH_OUTPUTS, '', { id: 0x104900d1, toEpics: true }],
  [BOTH_OUTPUTS, ', to: fcom', { id: 0x104900d1, toEpics: false }],
  [BOTH_OUTPUTS, ', to: epics', { id: undefined, toEpics: true }],
  ['epics: { prefix: P }', '', { id: undefined, toEpics: true }],
]) {
  t.test(`the outputs of a device${to} with ${outputs.replace('\n', ' and ')}`, async (t) => {
    const [device] = loadSettings(
      writeYamlFile(t, `${outputs}\ndevices: [{ name: BPMS:LI21:201, pv: B${to} }]`),
    ).devices;
    t.strictSame(
      { id: device.id, toEpics: device.toEpics, elements: device.elements },
      { ...expected, elements: ['VALUE'] },
    );
  });
}

t.test('script and rig paths are relative to the file', async (t) => {
  const text =
    'rig: r.yml\npulses: Tdet\nepics: { prefix: P }\ndevices: [{ name: A, script: s.js }, { name: B, encoder: E }]';
  const file = writeYamlFile(t, text);
  const { rig, devices } = loadSettings(file);
  t.strictSame(
    [rig, ...devices.flatMap(({ from }) => from)],
    [join(dirname(file), 'r.yml'), join(dirname(file), 's.js'), 'E'],
  );
});

const formatArrayDevice = (source, count) =>
  `{ name: A, id: 0x10080008, type: double, ${source}, elements: [${Array.from({ length: count }, (_, index) => `E${index}`).join()}] }`;

for (const source of ['pv: B', 'script: s.js']) {
  t.test(`a device with ${source} can fill one datagram`, async (t) => {
    t.equal(loadDevices(t, formatArrayDevice(source, 179)).devices[0].elements.length, 179);
  });
}

for (const [title, devices, message] of [
  ['a blob above the datagram limit', formatArrayDevice('pv: B', 180), /limit of 1472 bytes, with 180 elements/],
  ['more elements than PVs', formatArrayDevice('pv: [B, C]', 3), /must have 2 distinct/],
  ['more elements than paths', formatArrayDevice('path: B', 2), /must have 1 distinct/],
  ['a repeated element', '{ name: A, pv: B, elements: [X, X] }', /only distinct "elements"; received X, X/],
]) {
  t.test(`a device with ${title} is rejected`, async (t) => t.throws(() => loadDevices(t, devices), { message }));
}

t.test('an invalid timeout, address and missing output are reported together', async (t) => {
  const file = writeYamlFile(t, 'timeout: soon\nfcom: { to: host }\ndevices: [{ name: A, pv: B, to: both }]');
  for (const message of [/:1:\d+: .*soon/, /:2:\d+: "host" is not an IPv4/, /:3:\d+: A has no destination/])
    t.throws(() => loadSettings(file), { message });
});
