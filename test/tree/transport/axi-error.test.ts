import t from 'tap';
import { createAxiError } from '../../../tree/transport/axi-error.ts';

for (const [axiResponse, address, expectedReason] of [
  [1, undefined, /rejected the access \(response 1\)/],
  [2, 4, /rejected the access at 0x00000004 \(SLVERR\)/],
  [3, undefined, /no such register \(DECERR\)/],
] as const) {
  t.test(`the error for AXI response ${axiResponse} names that response`, async (t) => {
    const error = createAxiError(axiResponse, address);
    t.match(error.reason, expectedReason);
    t.equal(error.axiResponse, axiResponse);
  });
}
