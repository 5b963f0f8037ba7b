import t from 'tap';
import { definePgp4 } from '../../../../devices/blocks/pgp4/pgp4.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

function checkLink(on: 'board' | 'card', { isLocalReady = false, isRemoteReady = false, linkDownCount = 0 }) {
  return evaluateCheck(definePgp4({ on, counterBits: 16 }), 'PgpLink', {
    'RxStatus.LinkReady': isLocalReady,
    'RxStatus.RemRxLinkReady': isRemoteReady,
    'RxStatus.LinkDownCnt': linkDownCount,
  });
}

t.test('a link that is ready in both directions is healthy', async (t) => {
  t.equal(checkLink('board', { isLocalReady: true, isRemoteReady: true, linkDownCount: 3 }).severity, 'ok');
});

t.test('a remote receiver that is not ready is a one-directional failure', async (t) => {
  t.match(checkLink('card', { isLocalReady: true }).message, /down in one direction/);
});

t.test('a card lane that has never been up is unused', async (t) => {
  t.equal(checkLink('card', {}).severity, 'ok');
});

t.test('a card lane that went down is an error', async (t) => {
  t.match(checkLink('card', { linkDownCount: 1 }).message, /link is down\./);
});

t.test('a board link that has never been up is an error', async (t) => {
  t.equal(checkLink('board', {}).severity, 'error');
});

const { compute: computeBitErrorRate } = definePgp4({ on: 'card', counterBits: 16, fec: true }).nodes.RxStatus.nodes
  .BitErrorRate;

t.test('the bit error rate assumes at least 3 errors', async (t) => {
  t.strictSame(
    [0, 6].map((corrected) => computeBitErrorRate(1, corrected, false, 1e6)),
    [3 / 66e6, 6 / 66e6],
  );
});

for (const [condition, inputs] of Object.entries({
  'in the first second': [0, 0, false, 1e6],
  'with a saturated counter': [1, 0xffff, false, 1e6],
  'with error correction bypassed': [1, 0, true, 1e6],
  'with a clock below 1 MHz': [1, 0, false, 999_999],
})) {
  t.test(`the bit error rate is unknown ${condition}`, async (t) => {
    t.equal(Number.isNaN(computeBitErrorRate(...inputs)), true);
  });
}

for (const fec of [true, false]) {
  t.test(`with fec ${fec}, the error correction nodes are ${fec ? 'mapped' : 'upstream-only'}`, async (t) => {
    const { Ctrl, RxStatus } = definePgp4({ on: 'card', counterBits: 16, fec }).nodes;
    for (const [block, name] of [
      [Ctrl, 'FecInjectBitError'],
      [RxStatus, 'BitErrorRate'],
    ]) {
      t.strictSame([name in block.nodes, block.upstreamOnly?.includes(name) ?? false], [fec, !fec], name);
    }
  });
}

t.test('the transmitter drive has a known reset value on a board only', async (t) => {
  const getReset = (on) => definePgp4({ on, counterBits: 16 }).nodes.Ctrl.nodes.TxDiffCtrl.reset;
  t.strictSame(['board', 'card'].map(getReset), [0x1f, undefined]);
});
