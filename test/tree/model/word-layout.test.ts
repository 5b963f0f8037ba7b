import t from 'tap';
import { bool, pulse, strobe, uint } from '../../../tree/model/fields.ts';
import { Memories, WordLayout, addToLayout } from '../../../tree/model/word-layout.ts';

const MIN_MEMORY_WORDS = 1024;
const READ_WRITE = { readable: 1, writable: 1 };
const CASES = {
  'a setting': [bool(0, ''), { ...READ_WRITE, held: 1 }],
  'a read-only field': [bool(0, '', { access: 'ro', reset: 1 }), { readable: 1, resetKnown: 1, reset: 1 }],
  'a volatile field': [bool(0, '', { volatile: true }), { ...READ_WRITE, held: 1, volatile: 1 }],
  'a strobe': [strobe(0, ''), { writable: 1, firing: 1 }],
  'a pulse': [pulse(0, ''), { writable: 1, firing: 1, held: 1 }],
  'a level': [bool(0, '', { effect: 'level' }), { ...READ_WRITE, held: 1 }],
  'a readable anyWrite field': [
    bool(0, '', { effect: 'anyWrite' }),
    { ...READ_WRITE, firing: 1, held: 1, anyWrite: 1 },
  ],
  'an anyWrite command': [strobe(0, '', { effect: 'anyWrite' }), { writable: 1, firing: 1, anyWrite: 1 }],
  'a write1ToClear latch': [bool(0, '', { effect: 'write1ToClear' }), { ...READ_WRITE, firing: 1, write1ToClear: 1 }],
  'a write0ToClear latch': [bool(0, '', { effect: 'write0ToClear' }), { ...READ_WRITE, firing: 1, write0ToClear: 1 }],
  'a clearOnRead field': [
    bool(0, '', { effect: 'clearOnRead' }),
    { ...READ_WRITE, held: 1, clearOnRead: 1, readChanges: true },
  ],
  'a FIFO': [bool(0, '', { effect: 'fifo' }), { ...READ_WRITE, firing: 1, readChanges: true }],
} as const;

for (const [name, [definition, masks]] of Object.entries(CASES)) {
  t.test(`the masks of ${name}`, async (t) => {
    const words = new Map();
    addToLayout(words, definition, 8);
    t.strictSame(words, new Map([[8, Object.assign(new WordLayout(), masks)]]));
  });
}

t.test('a memory is an aligned array of at least 1024 adjacent words', async (t) => {
  const isMemory = (options) =>
    new Memories().tryAddField({ address: 0, definition: uint(0, '', { length: MIN_MEMORY_WORDS, ...options }) });
  t.equal(isMemory({}), true);
  for (const options of [
    { length: MIN_MEMORY_WORDS - 1 },
    { bit: 1, bits: 32 },
    { bits: 16, stride: 32 },
    { stride: 64 },
  ])
    t.equal(isMemory(options), false);
});

t.test('removeMemoryAt returns a memory once, for an address inside it', async (t) => {
  const memories = new Memories();
  const memory = { address: 8, definition: uint(0, '', { length: MIN_MEMORY_WORDS }) };
  memories.tryAddField(memory);
  t.strictSame(
    [4, 8 + 4 * MIN_MEMORY_WORDS, 8, 8].map((address) => memories.removeMemoryAt(address)),
    [undefined, undefined, memory, undefined],
  );
});
