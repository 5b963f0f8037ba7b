import t from 'tap';
import { Wiring } from '../../../devices/wiring/wiring.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { Wire } from '../../../tree/emulation/wire.ts';

t.test("the encoder's event link follows the PGP fiber", async (t) => {
  const wiring = new Wiring(new VirtualClock('manual'), 1);
  for (const isConnected of [false, true]) {
    wiring.fibers.pgp.on = isConnected;
    t.equal(wiring.encoderEvents.isLinkDown, !isConnected);
  }
});

t.test('the encoder has no signal while lane 0 of the card does not transmit', async (t) => {
  const wiring = new Wiring(new VirtualClock('manual'), 1);
  wiring.card = { lanes: [{ sending: new Wire(false) }] };
  wiring.updatePgpSignal();
  t.equal(wiring.encoderPgpSignal.on, false);
});
