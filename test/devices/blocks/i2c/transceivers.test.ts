import t from 'tap';
import { UnavailableError } from 'scamp';
import { sfp } from '../../../../devices/blocks/i2c/transceivers.ts';
import { BusError } from '../../../../tree/base/errors.ts';
import { createMemoryLink } from '../../../support/memory.ts';
import { captureError, openTree } from '../../../support/trees.ts';

const getAddress = (byteIndex: number): number => 0x20_2000 + 4 * byteIndex;

t.test('a module has no measurements while Data_Not_Ready is set', async (t) => {
  const link = createMemoryLink({ [getAddress(0)]: 3, [getAddress(256 + 96)]: 38, [getAddress(256 + 110)]: 1 });
  const { Temperature } = (await openTree(t, { board: 'encoder-kcu105', link })).Core.Sfp[0];
  t.type(await captureError(Temperature.get()), UnavailableError);
  link.words.set(getAddress(256 + 110), 0);
  t.equal(await Temperature.get(), 38);
});

const SFP_IDENTIFIER = 0x03;

t.test('a module temperature is signed, in steps of 1/256 degC', async (t) => {
  t.equal(sfp.nodes.Temperature.compute(SFP_IDENTIFIER, false, [0xfe, 0x80]), -1.5);
});

t.test('the identifier of another module type has no measurements', async (t) => {
  t.throws(() => sfp.nodes.Temperature.compute(0x0d, false, [0, 0]), /No module responds/);
});

t.test('Present is false after a bus error, and other errors propagate', async (t) => {
  const readPresent = (error: Error) => sfp.nodes.Present.get({ get: () => Promise.reject(error) });
  t.equal(await readPresent(new BusError('SLVERR')), false);
  await t.rejects(readPresent(new Error('link lost')), /link lost/);
});
