import t from 'tap';
import { VirtualClock } from '../../../../../tree/emulation/virtual-clock.ts';
import { callCommand } from '../../../../../tree/server/rogue/client/commands.ts';

const enumKeys = new Map([
  ['Fast', 3n],
  ['Named', 'key'],
]);
const command = {
  roguePath: 'Top.Select',
  tree: { clock: new VirtualClock('manual') },
  definition: { type: { valueType: { type: 'enum' }, enumKeys } },
};

for (const [argument, expected] of [
  [undefined, null],
  ['Fast', 3n],
  ['Named', 'Named'],
]) {
  t.test(`the argument ${argument} is sent as ${expected}`, async (t) => {
    const requests = [];
    await callCommand({ sendRequest: async (request) => requests.push(request) }, command, argument, {});
    t.strictSame(requests, [{ path: 'Top.Select', attribute: '__call__', args: [expected] }]);
  });
}
