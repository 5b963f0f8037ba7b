import t from 'tap';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { ReceivePool } from '../../../../tree/transport/pcie/receive-pool.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

function createPool(t) {
  const clock = new VirtualClock('manual');
  const pool = ReceivePool.getCardPool(createTemporaryDirectory(t)('card'), clock);
  const grants: number[] = [];
  const grantReserve = (bufferCount: number) => void grants.push(bufferCount);
  const reportStall = () => {
    pool.addStalledReader(grantReserve);
    return clock.advance(1);
  };
  return { clock, pool, grants, reportStall };
}

t.test('a stalled reader is granted credit only while a reply is pending', async (t) => {
  const { clock, pool, grants, reportStall } = createPool(t);
  await reportStall();
  pool.beginReplyWait();
  pool.endReplyWait();
  await clock.advance(1);
  t.strictSame(grants, []);
  pool.beginReplyWait();
  await clock.advance(1);
  t.strictSame(grants, [16]);
});

t.test('the credit doubles up to 16384, and is reset by a reply', async (t) => {
  const { clock, pool, grants, reportStall } = createPool(t);
  pool.beginReplyWait();
  pool.beginReplyWait();
  await clock.advance(1);
  for (let index = 0; index < 12; index++) await reportStall();
  pool.endReplyWait();
  await reportStall();
  t.strictSame(grants, [16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16_384, 16_384, 16]);
});
