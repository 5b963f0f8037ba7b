// Runs introspect.py's trace and probe under Rogue.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import t from 'tap';
import { convertClass } from '../../../../tools/import/convert-device.ts';
import { PythonSession } from '../../../../tools/import/python-session.ts';
import { translateSoftwareNodes } from '../../../../tools/import/software/index.ts';
import { removeStandardNodes } from '../../../../tools/import/standard-nodes.ts';
import { needsRogue, roguePython } from '../../../support/paths.ts';

const module = join(import.meta.dirname, 'traced_board.py');

t.test('Rogue', needsRogue, async (t) => {
  await using session = new PythonSession(roguePython);
  const outputPath = join(t.testdir(), 'saved.txt');
  const args = { calibration: `${module}:Calibration(gain=0.25)`, output_path: outputPath };
  const description = removeStandardNodes(await session.sendRequest('build', { module, className: 'Board', args }));
  const { map } = convertClass(description);
  const omissions = await translateSoftwareNodes(session, description, map);

  await t.test('getters and setters become expressions', async (t) => {
    const { Volts, Signed, Decibels, Version } = map.nodes;
    t.has(Volts, { expression: 'Raw * 0.25', write: { Raw: 'int(value / 0.25)' } });
    t.equal(Signed.expression, 'signed(Raw & 0xfff, 12)');
    t.equal(Decibels.expression, "Raw ? (10 * log10(Raw)) : float('-inf')");
    t.equal(Version.expression, "'v' + format(Raw >> 8, '') + '.' + format(Raw & 0xff, '02x')");
  });

  await t.test('commands become fields, steps and hooks', async (t) => {
    t.equal(map.nodes.Fire.kind, 'pulse');
    t.strictSame(map.nodes.Load.steps, [{ LoadRegister: { expression: 'argument' } }]);
    t.strictSame(map.nodes.Restart.steps, [
      { read: { path: 'Mode', as: 'read0' } },
      { when: { condition: 'read0 == 0', steps: [{ Mode: 'Run' }] } },
      { sleep: 250 },
      { exec: { path: 'Fire' } },
    ]);
    t.strictSame(map.hooks, { CountReset: 'Fire' });
  });

  await t.test('a node with an effect outside the registers, or with a wrong trace, is omitted', async (t) => {
    t.strictSame(Object.fromEntries(omissions.map(({ path, reason }) => [path, reason])), {
      Age: 'it reads the clock',
      Typed: 'its translation does not match: pyrogue reads 1, and scamp 0',
      Save: 'it has an effect outside the registers (open)',
      Send: "it uses Rogue's Master object",
      Report: 'it prints a value',
      Poll: 'it loops on a value, or has more than 24 nested branches',
    });
    t.equal(existsSync(outputPath), false);
  });

  await t.test('a serial port and a ZeroMQ server are replaced', async (t) => {
    const { links } = await session.sendRequest('build', {
      module,
      className: 'SerialRoot',
      args: { device_path: outputPath },
    });
    t.strictSame(
      links.map(({ kind }) => kind),
      ['interfaces.ZmqServer', 'protocols.UartMemory'],
    );
  });
});
