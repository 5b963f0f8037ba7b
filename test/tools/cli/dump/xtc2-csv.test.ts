import t from 'tap';
import { createScalarField, createTextField, createXtcBlock } from '../../../../devices/daq/recorder/blocks.ts';
import { selectCsvColumns } from '../../../../tools/cli/dump/xtc2-csv.ts';

const POSITION_HEADER = 'position,absolute_interpolated,absolute_raw';

const createNames = (namesId: number, type: string, fields, alg = 'raw') => ({
  ...createXtcBlock(type, type, alg, [1, 0, 0], fields),
  namesId,
});
const createMockDecoder = (names, blocks = []) => ({
  names,
  blocks,
  blockCount: blocks.length,
  readValues: ({ values }) => values,
});

const DIODE = createNames(0, 'diode', [createScalarField('charge', 'UINT32')]);
const CAMERA = createNames(1, 'camera', [createTextField('label')]);
const RUN_INFO = createNames(255, 'runinfo', [createTextField('expt')]);

t.test('blocks with data in Configure, and reserved blocks, have no columns', async (t) => {
  const configure = createMockDecoder([DIODE, CAMERA, RUN_INFO], [{ names: CAMERA }]);
  t.equal(selectCsvColumns(configure).header, 'charge');
});

t.test('with several blocks, names are qualified, text is escaped and a missing block has empty cells', async (t) => {
  const columns = selectCsvColumns(createMockDecoder([DIODE, CAMERA]));
  t.equal(columns.header, 'diode[0].raw.charge,camera[0].raw.label');
  t.equal(columns.formatCells(createMockDecoder([], [{ names: CAMERA, values: ['=a,b'] }])), `,"'=a,b"`);
});

t.test('a stream with an encoder, or with no event block, has the position columns', async (t) => {
  const encoder = createNames(2, 'hrencoder', [createScalarField('position', 'INT32')]);
  const columns = selectCsvColumns(createMockDecoder([DIODE, encoder]));
  t.equal(columns.header, POSITION_HEADER);
  t.equal(columns.formatCells(createMockDecoder([], [{ names: encoder, values: [-5] }])), '-5,,');
  t.equal(selectCsvColumns(createMockDecoder([RUN_INFO])).header, POSITION_HEADER);
});
