import { readFileSync, writeFileSync } from 'node:fs';
import t from 'tap';
import { createArrayField, createScalarField } from '../../../../devices/daq/recorder/blocks.ts';
import { createXtc2Listing } from '../../../../tools/cli/dump/xtc2-listing.ts';
import { DAMAGE } from '../../../../tree/protocol/xtc2/format.ts';
import { BLOCK, RUN_END, RUN_START, createWriter, readDatagrams } from '../../../devices/daq/recorder/streams.ts';
import { runCommand } from '../../../support/in-process-cli.ts';

const TIMESTAMP_BYTES = 8;
const FIELDS = [
  createScalarField('finite', 'DOUBLE'),
  createScalarField('invalid', 'DOUBLE'),
  createArrayField('trace', 'DOUBLE', 5),
];
const COLUMNS = {
  finite: Float64Array.of(1.5),
  invalid: Float64Array.of(NaN),
  trace: Float64Array.of(1, Infinity, 3, 4, 5),
};

/** Writes a run of one event, and returns the paths of its chunks. */
async function writeRun(t, { options, columns } = {}) {
  const { writer, writeTransitions, writeEvents } = await createWriter(t, options);
  await writeTransitions(RUN_START);
  await writeEvents(1, columns);
  await writeTransitions(RUN_END);
  await writer.close();
  return writer.chunks;
}

function listFile(file, mode, all = false) {
  const lines = [];
  const listing = createXtc2Listing(file, { mode, all, emit: (line) => lines.push(line) });
  Array.from(listing.chunks);
  return { lines, ...listing.getResult() };
}

for (const [all, first] of [
  [false, [1, 'Infinity', 3, 4]],
  [true, [1, 'Infinity', 3, 4, 5]],
]) {
  t.test(`with all ${all}, JSON has ${first.length} array elements, and non-finite numbers are strings`, async (t) => {
    const [file] = await writeRun(t, {
      options: { events: [{ ...BLOCK, fields: FIELDS }] },
      columns: { blocks: [{ columns: COLUMNS }] },
    });
    const { data } = JSON.parse(listFile(file, 'json', all).lines[RUN_START.length]);
    t.strictSame(data[0].values, { finite: 1.5, invalid: 'NaN', trace: { shape: [5], first } });
  });
}

t.test('damage is named in a listing, and is a fault only in a check', async (t) => {
  const [file] = await writeRun(t, { columns: { damage: Uint16Array.of(DAMAGE.OutOfSynch) } });
  const { lines, faults } = listFile(file, 'list');
  t.strictSame([lines.flatMap((line) => line.match(/DAMAGED \S*/) ?? []), faults], [['DAMAGED OutOfSynch'], []]);
  const check = listFile(file, 'check');
  t.strictSame(check.lines, []);
  t.match(check.faults.join(), /^Damaged datagrams: 1,/);
});

for (const [origin, message] of Object.entries({
  hardware: '',
  emulated: 'EMULATED: this was recorded from an emulated rig.\n',
  simulated: 'SIMULATED: this was recorded from an HDL simulator.\n',
})) {
  t.test(`the origin ${origin} is reported for the first chunk and for a subsequent chunk`, async (t) => {
    const chunks = await writeRun(t, { options: { origin, chunkBytes: 1 } });
    for (const chunk of [chunks[0], chunks[1]]) t.equal((await runCommand(`dump ${chunk}`)).stderr, message);
  });
}

t.test('a check reports a timestamp that does not increase', async (t) => {
  const [file] = await writeRun(t);
  const bytes = readFileSync(file);
  const { offset } = readDatagrams(file).at(-1);
  writeFileSync(file, bytes.fill(0, offset, offset + TIMESTAMP_BYTES));
  t.match(listFile(file, 'check').faults.join(), new RegExp(`^At offset ${offset}, the timestamp`));
});
