import t from 'tap';
import { RELOAD_FPGA } from '../../../../tree/transport/srp/srp-hints.ts';
import { getMemoryBridgeHint, getStreamBridgeHints } from '../../../../tree/transport/tcp/bridge-hints.ts';

t.test('the hints of a hardware link mention the simulator option', async (t) => {
  t.match(getStreamBridgeHints(false), { noReply: /requires simulator=true/, firmwareReset: RELOAD_FPGA });
  t.match(getMemoryBridgeHint(false), /requires simulator=true/);
});

t.test('the hints of a simulator link refer to the simulator', async (t) => {
  t.match(getStreamBridgeHints(true), { noReply: /simulator is running/, firmwareReset: 'Restart the simulator.' });
  t.match(getMemoryBridgeHint(true), /until the simulator restarts/);
});
