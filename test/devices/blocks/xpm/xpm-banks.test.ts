import t from 'tap';
import { formatRemoteId, defineLink } from '../../../../devices/blocks/xpm/xpm-banks.ts';
import { XPM_FIRMWARE, getXpmVariant } from '../../../../devices/blocks/xpm/xpm-variant.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const checkHealth = (overrides = {}) =>
  evaluateCheck(defineLink(getXpmVariant(XPM_FIRMWARE)), 'XpmLink', {
    rxReady: 0,
    fullEn: 1,
    fullMask: 1,
    ...overrides,
  });

t.test('a link that is down and inhibits a group is an error', async (t) => {
  const { severity, message } = checkHealth();
  t.equal(severity, 'error');
  t.match(message, /link is down/);
});

t.test('a ready link is healthy', async (t) => {
  t.equal(checkHealth({ rxReady: 1 }).severity, 'ok');
});

t.test('a link with fullEn 0 is ignored', async (t) => {
  t.equal(checkHealth({ fullEn: 0 }).severity, 'ok');
});

t.test('a link with an empty fullMask is ignored', async (t) => {
  t.equal(checkHealth({ fullMask: 0 }).severity, 'ok');
});

t.test('formatRemoteId names each link kind', async (t) => {
  t.equal(formatRemoteId(0xff05_0003), 'xpm 5');
  t.equal(formatRemoteId(0xf100_0001), 'encoder');
  t.equal(formatRemoteId(0xfb00_1407), 'tdet at .20.7');
  t.equal(formatRemoteId(0x1234_5678), '0x12345678');
});

t.test('formatRemoteId is empty for an unconnected link', async (t) => {
  t.strictSame([0, 0xffff_ffff].map(formatRemoteId), ['', '']);
});
