import t from 'tap';
import { BRIDGES } from '../../../../tree/transport/usb/bridges.ts';

const CP2105 = '10c4:ea70';
const FT2232H = '0403:6010';

function findRequest(id: string, request: number, settings = {}) {
  const requests = BRIDGES.get(id).createSetupRequests(1, { baud: 115_200, parity: 'none', stopBits: 1, ...settings });
  return requests.find((candidate) => candidate.request === request);
}

t.test('the CP2105 line control encodes data bits, parity and stop bits', async (t) => {
  t.equal(findRequest(CP2105, 0x03).value, 0x800);
  t.equal(findRequest(CP2105, 0x03, { parity: 'even', stopBits: 2 }).value, 0x822);
});

t.test('the FTDI line control encodes data bits, parity and stop bits', async (t) => {
  t.equal(findRequest(FT2232H, 0x04).value, 0x8);
  t.equal(findRequest(FT2232H, 0x04, { parity: 'odd', stopBits: 2 }).value, 0x1108);
});

t.test('the FTDI divisor of 115200 baud is 104.125 of the 12 MHz clock, on port B', async (t) => {
  t.hasStrict(findRequest(FT2232H, 0x03), { value: 0xc000 | 104, index: 0x202 });
});
