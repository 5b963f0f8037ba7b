import t from 'tap';
import {
  AxiResponse,
  BusError,
  InputError,
  LinkLostError,
  NoReplyError,
  SeveralErrors,
  aggregateErrors,
  asScampError,
  combineErrors,
  flattenErrors,
} from '../../../tree/base/errors.ts';

const LOCATION = { path: 'Gain', address: 0x1c, link: 'sim:' };

for (const [reason, location, expected] of [
  ['Failed.', {}, 'Failed.'],
  ['Failed.', { path: 'Gain' }, 'Gain: Failed.'],
  ['Gain failed.', { path: 'Gain' }, 'Gain failed.'],
  ['Failed.', { path: 'F' }, 'F: Failed.'],
  ['Failed.', { address: 0 }, '0x00000000: Failed.'],
  ['Failed.', { link: 'sim:' }, 'sim:: Failed.'],
  ['Gain failed.', LOCATION, 'Gain (0x0000001c on sim:): Gain failed.'],
] as const) {
  t.test(`the message is "${expected}"`, async (t) => t.equal(new BusError(reason, location).message, expected));
}

t.test('withLocation and withContext keep the class and the typed fields', async (t) => {
  const error = new BusError('Failed.', { axiResponse: AxiResponse.SLVERR }).withLocation(LOCATION).withContext('exec');
  t.equal(error.name, 'BusError');
  t.strictSame(error.details, { ...LOCATION, axiResponse: AxiResponse.SLVERR });
  t.equal(error.message, 'exec failed: Gain (0x0000001c on sim:): Failed.');
});

t.test('SeveralErrors has exit status 2 only if every member is an input error', async (t) => {
  t.equal(new SeveralErrors([new InputError('a'), new InputError('b')]).exitStatus, 2);
  t.equal(new SeveralErrors([new InputError('a'), new BusError('b')]).exitStatus, 1);
});

t.test('SeveralErrors applies a context to each member, and ends with its outcome', async (t) => {
  const errors = [new InputError('a'), new BusError('b')];
  t.equal(new SeveralErrors(errors).withLocation().message, 'a\nb');
  t.equal(new SeveralErrors(errors, 'End.').withContext('load').message, 'load failed: a\nload failed: b\nEnd.');
});

t.test('flattenErrors inverts combineErrors', async (t) => {
  const errors = [new InputError('a'), new BusError('b')];
  t.equal(combineErrors([errors[0]]), errors[0]);
  t.strictSame(flattenErrors(errors[0]), [errors[0]]);
  t.equal(flattenErrors(combineErrors(errors)), errors);
});

t.test('aggregateErrors merges the timeouts and the link losses of each link', async (t) => {
  const { message } = aggregateErrors([
    new NoReplyError('Timeout.', LOCATION),
    new NoReplyError('Timeout.', { ...LOCATION, path: 'Trim' }),
    new LinkLostError('Lost.', { path: 'A', link: 'other:' }),
    new LinkLostError('Lost.', { path: 'B', link: 'other:' }),
    new BusError('DECERR.', { path: 'C' }),
    new BusError('DECERR.', { path: 'D' }),
  ]);
  t.strictSame(message.split('\n'), [
    'Gain at 0x0000001c and 1 more (sim:): Timeout.',
    'A and 1 more (other:): Lost.',
    'C: DECERR.',
    'D: DECERR.',
  ]);
});

t.test('aggregateErrors wraps a single error only to add an outcome', async (t) => {
  const error = new BusError('a');
  t.equal(aggregateErrors([error]), error);
  t.equal(aggregateErrors([error], 'End.').message, 'a\nEnd.');
});

t.test('asScampError rethrows an unexpected error', async (t) => {
  t.equal(asScampError(new BusError('a')).kind, 'bus');
  t.throws(() => asScampError(new TypeError('a')), TypeError);
});
