import t from 'tap';
import { formatInjection, simulateSchedule } from '../../../devices/data-master/dry-run.ts';
import { Status } from '../../../devices/data-master/gateway-status.ts';
import { GatewayEvent } from '../../../devices/data-master/schedule.ts';
import { MS, buildSchedule, formatGatewayMessage, listPathEdges } from './build-schedule.ts';

const TWO_PATTERNS = buildSchedule({ a: 'tmsg patentry=1', b: 'tmsg patentry=1 pattern=Q', e: 'block' }, [
  'a defdst e',
  'b defdst e',
]);
/** The request fails, since it has no dynpar1. */
const REQUESTS = buildSchedule(
  {
    reserve: formatGatewayMessage(GatewayEvent.tcReq, 'patentry=1'),
    request: formatGatewayMessage(GatewayEvent.bReqNoWait, `toffs=${MS}`),
    trigger: formatGatewayMessage(GatewayEvent.mbTrigger, `toffs=${2 * MS}`),
    end: 'block',
  },
  listPathEdges('reserve request trigger end'),
);

t.test('the pattern is required unless the schedule has exactly one', async (t) => {
  await t.rejects(simulateSchedule(TWO_PATTERNS, { seconds: 1 }), /Choose P or Q with --pattern/);
  await t.rejects(simulateSchedule(buildSchedule({ a: 'block' }), { seconds: 1 }), /No node has patentry/);
  const names = [];
  await simulateSchedule(TWO_PATTERNS, { seconds: 1, pattern: 'Q', onMessage: ({ node }) => names.push(node.name) });
  t.strictSame(names, ['b']);
});

t.test('a failed TcReq is a fault, and the statuses of an injection are not', async (t) => {
  const unilac = { fault: 'tk-refused', delayMs: 0.5 };
  const { faults, injections } = await simulateSchedule(REQUESTS, { seconds: 1, unilac });
  t.strictSame(faults, ['reserve: status 16, the transfer channel was refused.']);
  t.hasStrict(injections, [{ status: Status.noThreadOrigin, triggerNs: 2 * MS }]);
});

t.test('without the gateway there are no injections', async (t) => {
  t.strictSame(await simulateSchedule(REQUESTS, { seconds: 1, gateway: false }), { injections: [], faults: [] });
});

t.test('a long simulation calls pause', async (t) => {
  const schedule = buildSchedule({ m: 'tmsg patentry=1', b: 'block' }, listPathEdges('m b m'));
  let pauseCount = 0;
  await simulateSchedule(schedule, { seconds: 40, pause: async () => pauseCount++ });
  t.equal(pauseCount, 1);
});

for (const [fields, expected] of [
  [{}, 'unfinished when the run ended: 352 at 1.000 ms'],
  [{ status: Status.beamRefused }, 'FAILED with status 18, beam was refused: 352 at 1.000 ms'],
  [
    { status: Status.ok, readyNs: 2 * MS, startNs: 3 * MS },
    'started, but no MB_TRIGGER occurred while the channel was reserved: 352 at 1.000 ms, beam at 12.000 ms, thread from 3.000 ms',
  ],
  [
    { status: Status.ok, readyNs: 2 * MS, triggerNs: 12 * MS },
    'met its window: 352 at 1.000 ms, beam at 12.000 ms, MB_TRIGGER 10.000 ms after READY_TO_SIS (window 9.780 to 10.180)',
  ],
]) {
  t.test(`an injection with ${JSON.stringify(fields)} is formatted`, async (t) => {
    t.equal(formatInjection({ request: { deadlineNs: MS }, evtno: 352, ...fields }), expected);
  });
}
