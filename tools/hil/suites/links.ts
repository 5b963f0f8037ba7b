// Regression tests of the PGP4 links and the timing links.
import { TIMING_CLOCK_MHZ } from '../../../devices/blocks/i2c/si570.ts';
import { BUCKETS_PER_SECOND } from '../../../devices/timing/buckets.ts';
import { readNodesOrThrow } from '../../../tree/config/index.ts';
import type { Node } from '../../../tree/model/index.ts';
import type { Bench } from '../bench.ts';
import { type Checks, AssertionFailure, createTolerance } from '../../../devices/regression/checks.ts';
import { RATE_TOLERANCE, UNSCALED } from '../../../devices/regression/scale.ts';
import { Skipped, type Test, findDevicesWithChild, addTitlePrefix } from '../../../devices/regression/test.ts';

const NEAR_END_LOOPBACK = 2;

const listAlarmCounters = (nodes: readonly Node[]): Node[] =>
  nodes.flatMap((node) => node.values()).filter(({ info }) => info.alarm && info.counter);

const formatDuration = (durationMs: number): string => `for ${Number(durationMs.toPrecision(3))} ms`;

const assertCountersUnchanged = (check: Checks, counters: readonly Node[], durationMs: number): Promise<void> =>
  check.assertUnchanged(check.absent.filterPresentNodes(counters), formatDuration(durationMs), () =>
    check.sleep(durationMs),
  );

/** Skips the test if `device` has upstream's register names but not the block's health check, as in an imported map. */
async function requireHealthCheck(device: Node, name: string): Promise<void> {
  if (!(await device.health()).some((finding) => finding.name === name))
    throw new Skipped(`${device.path || device.name} has no health check named ${name}`);
}

/** Fails or skips the test unless one of `links` has been up, since a link that was never up counts no errors. */
async function requireLinkInUse(check: Checks, links: readonly Node[]): Promise<void> {
  for (const link of links) await requireHealthCheck(link, 'PgpLink');
  const indicators = links.flatMap((link) => [link.node('RxStatus.LinkReady'), link.node('RxStatus.LinkDownCnt')]);
  if ((await readNodesOrThrow(check.root, indicators)).some(({ value }) => value)) return;
  for (const link of links) {
    await check.assertHealthy(link, 'PgpLink');
    const channelCount = link.node('Ctrl.NUM_VC_G');
    if (!(await channelCount.get())) throw new AssertionFailure(channelCount.path, 'at least 1', '0');
  }
  throw new Skipped('no PGP link is in use');
}

function createPgpTests(board: Node, { absent, scale }: Bench): Test[] {
  const mapped = findDevicesWithChild(board, 'RxStatus.LinkDownCnt').map(({ parent }) => parent!);
  if (mapped.length === 0) return [];
  const links = mapped.filter((link) => !absent.getSkipReason([link.node('RxStatus')]));
  const linkDownCounters = links.map((link) => link.node('RxStatus.LinkDownCnt'));
  const errors = listAlarmCounters(links).filter((counter) => !linkDownCounters.includes(counter));
  const durationMs = scale.observationMs;
  const tests: Test[] = [
    {
      name: 'each PGP link in use is up',
      async run(check) {
        for (const link of links) await check.assertHealthy(link, 'PgpLink');
      },
    },
    {
      name: 'no PGP link flaps',
      durationMs,
      run: (check) => assertCountersUnchanged(check, linkDownCounters, durationMs),
    },
    {
      name: 'no PGP cell or frame errors are counted',
      durationMs,
      run: (check) => assertCountersUnchanged(check, errors, durationMs),
    },
  ];
  return tests.map((test) => ({
    ...test,
    name: addTitlePrefix(board, test.name),
    board,
    nodes: (links.length > 0 ? links : mapped).map((link) => link.node('RxStatus')),
    run: (check) => requireLinkInUse(check, links).then(() => test.run(check)),
  }));
}

const createLoopbackTest = (lane: Node, { scale }: Bench): Test => ({
  name: addTitlePrefix(lane, 'the PGP link comes up in loopback, with no errors'),
  needs: ['destructive'],
  nodes: [lane],
  durationMs: UNSCALED.relockTimeoutMs + scale.observationMs,
  async run(check) {
    const mode = lane.node('Ctrl.Loopback');
    const before = await mode.get();
    await mode.set(NEAR_END_LOOPBACK);
    try {
      await lane
        .node('RxStatus.LinkReady')
        .waitFor(true, { timeoutMs: UNSCALED.relockTimeoutMs, signal: check.signal });
      await assertCountersUnchanged(check, listAlarmCounters([lane]), scale.observationMs);
    } finally {
      await mode.set(before);
    }
  },
});

function createTimingTests(board: Node, { scale }: Bench): Test[] {
  const receiver = board.find('**.TimingFrameRx').at(0);
  const oscillator = board.find('**.I2CBus.Si570.Frequency', { everywhere: true }).at(0);
  if (!receiver) return [];
  const frameCount = receiver.node<number>('FidCount');
  const { observationMs, rateWindowMs } = scale;
  const tests: Test[] = [
    {
      name: 'the timing link is locked',
      async run(check) {
        await requireHealthCheck(receiver, 'TimingLink');
        await check.assertHealthy(receiver, 'TimingLink');
        await check.assertHealthy(receiver.parent!, 'XpmPort');
      },
    },
    {
      name: 'the timing link does not flap',
      durationMs: observationMs,
      async run(check) {
        await receiver.node('RxDown').set(0);
        await check.sleep(observationMs);
        await check.assertNodeValue(receiver.node('RxDown'), 0, formatDuration(observationMs));
        await check.assertNodeValue(receiver.node('RxLinkUp'), 1);
      },
    },
    {
      name: 'no timing CRC or code errors are counted',
      durationMs: observationMs,
      async run(check) {
        const before = await frameCount.get();
        await assertCountersUnchanged(check, listAlarmCounters([receiver]), observationMs);
        if ((await frameCount.get()) === before) throw new AssertionFailure(frameCount.path, 'frames to check', 'none');
      },
    },
    {
      name: 'timing frames come at 929 kHz',
      durationMs: rateWindowMs,
      run: (check) => check.measureRate(frameCount, rateWindowMs, createTolerance(BUCKETS_PER_SECOND, RATE_TOLERANCE)),
    },
  ];
  if (oscillator) {
    tests.unshift({
      name: 'the reference clock is at the timing frequency',
      nodes: [oscillator],
      run: async (check) =>
        check.measure(oscillator.path, Number(await oscillator.get()), createTolerance(TIMING_CLOCK_MHZ, 0.005, 'MHz')),
    });
  }
  return tests.map((test) => ({
    nodes: [receiver],
    ...test,
    name: addTitlePrefix(board, test.name),
    board,
    needs: ['timing'],
  }));
}

export const createLinkSuite = (bench: Bench): Test[] => [
  ...bench.boards.flatMap(({ node }) => [...createPgpTests(node, bench), ...createTimingTests(node, bench)]),
  ...(bench.rig.bench?.loopback ?? []).map((path) => createLoopbackTest(bench.root.node(path), bench)),
];
