import t from 'tap';
import { formatEmulatedBuildStamp } from '../../../../devices/blocks/version/build-stamp.ts';
import {
  EMULATED_DNA,
  createIdentityCheck,
  getBoardType,
  isUniqueDna,
} from '../../../../devices/blocks/version/identity.ts';

const STAMP = 'DrpTDet: Vivado, host, Built today by user';
const identifyBoard = (stamp: string, version: number, knownVersions?: number[]) =>
  createIdentityCheck('kcu1500-tdet', 'AxiVersion', knownVersions).judge(stamp, version, 60);

t.test('the first matching pattern determines the board type', async (t) => {
  const images = ['Lcls2XilinxKcu1500Pgp4', 'xpmGenC1100', 'xtpg', 'Blinker'];
  t.strictSame(images.map(getBoardType), ['kcu1500-lcls2-pgp4', 'xpm', 'xpm-atca', undefined]);
});

t.test("a DNA of 0, all ones or the emulator's is not unique", async (t) => {
  t.strictSame([0n, 2n ** 128n - 1n, EMULATED_DNA + 5n, 5n].map(isUniqueDna), [false, false, false, true]);
});

t.test('a known version, or any version if none is listed, has no warning', async (t) => {
  const expected = { image: 'DrpTDet', version: 2, upSeconds: 60, emulated: false };
  t.strictSame(identifyBoard(STAMP, 2, [1, 2]), expected);
  t.strictSame(identifyBoard(STAMP, 2), expected);
});

t.test("the warning for an unknown version includes the map's version", async (t) => {
  t.match(identifyBoard(STAMP, 3, [1, 2]).doubt, /0x00000003.*0x00000001/);
});

t.test('a blank image name is a warning, not a wrong image', async (t) => {
  const identity = identifyBoard('', 1);
  t.match(identity.doubt, /may not be a kcu1500-tdet/);
  t.equal(identity.wrongImage, undefined);
});

t.test('a wrong image suggests --board only if its type is known', async (t) => {
  t.match(identifyBoard('xtpg: x', 1).wrongImage, /Use --board xpm-atca\.$/);
  t.match(identifyBoard('Blinker: x', 1).wrongImage, /^(?!.*--board).*"Blinker"/);
});

t.test('the build stamp identifies an emulated board', async (t) => {
  t.equal(identifyBoard(formatEmulatedBuildStamp('DrpTDet'), 1).emulated, true);
});
