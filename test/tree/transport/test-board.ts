// The board of the link tests. Its bus is raw memory, independent of the map.
import { device, strobe, times, uint } from '../../../tree/model/index.ts';
import { BusError, FirmwareTimeoutError } from '../../../tree/base/errors.ts';

export const WORDS = 16;
const FIRE = 0x100;
const FIRED = 0x104;
const HOLE = 0x200;
const HANG = 0x300;

export const testBoard = device('A board for the link tests', {
  Memory: device('', { Word: times(WORDS, (index) => uint(4 * index, '')) }),
  Fire: strobe(FIRE, ''),
  Fired: uint(FIRED, '', { access: 'ro' }),
  Hole: uint(HOLE, ''),
  Hang: uint(HANG, ''),
});

export function createTestBus() {
  const words = new Map();
  const checkAddress = (address) => {
    if (address === HOLE) throw new BusError('DECERR');
    if (address === HANG) throw new FirmwareTimeoutError('timeout');
    return address;
  };
  const storeWord = (address, word) =>
    address === FIRE ? words.set(FIRED, (words.get(FIRED) ?? 0) + 1) : words.set(address, word);
  return {
    maxWords: 1024,
    depth: 1,
    read: (address, count) =>
      Uint32Array.from({ length: count }, (_, index) => words.get(checkAddress(address + 4 * index)) ?? 0),
    write: (address, data) => data.forEach((word, index) => storeWord(checkAddress(address + 4 * index), word)),
  };
}
