// PCIe through its real system calls, and USB through the real usb package.
import { mkdirSync } from 'node:fs';
import t from 'tap';
import { emulateBoards } from '../../../devices/rig/emulate.ts';
import { loadBoard } from '../../../tools/api/boards.ts';
import { VirtualClock } from '../../../tree/emulation/virtual-clock.ts';
import { serveUart } from '../../../tree/transport/serial/pty-server.ts';
import { getFrame } from '../../../tree/transport/link.ts';
import { runScamp, runScampJson } from '../../support/cli.ts';
import { PSDAQ_SETTINGS, needsMockDriver, startDatadev } from '../../support/datadev/mock-driver.ts';
import { spawnScamp, createTemporaryDirectory } from '../../support/programs.ts';
import { needsUmockdev, startCp2105 } from '../../support/usb/cp2105.ts';

const ENCODER = '--board encoder-kcu105';

function assertResult(t, result, status: number, output: 'stdout' | 'stderr', pattern: RegExp) {
  t.equal(result.status, status);
  t.match(result[output], pattern);
}

async function startEmulation(t) {
  const boards = await Promise.all(['encoder-kcu105', 'kcu1500-pgp4'].map((type) => loadBoard(type, '')));
  const emulation = await emulateBoards(boards, { clock: new VirtualClock('paced'), seed: 1, faults: [] });
  t.after(() => Promise.all(emulation.links.map((link) => link.close())));
  return emulation;
}

async function startCard(t) {
  const { rig, boards, links } = await startEmulation(t);
  const driver = await startDatadev({
    ...PSDAQ_SETTINGS.kcu,
    card: boards[1].registers,
    destinations: { 0: (frame, flags) => rig.encoder.srp.handleRequest(frame, flags) },
  });
  t.after(() => driver.close());
  return { driver, links, options: { env: driver.env } };
}

t.test('the card and the encoder on its lane respond', needsMockDriver, async (t) => {
  const { options } = await startCard(t);
  t.hasStrict(await runScampJson('get Lane[0].RxStatus.LinkReady --board kcu1500-pgp4', options), {
    'Lane[0].RxStatus.LinkReady': { value: true },
  });
  t.equal((await runScamp(`set Core.AxiVersion.ScratchPad=9 ${ENCODER}`, options)).status, 0);
  t.hasStrict(await runScampJson(`get Core.AxiVersion.ScratchPad ${ENCODER}`, options), {
    'Core.AxiVersion.ScratchPad': { value: 9 },
  });
  assertResult(
    t,
    await runScamp(`get App.Fmc.Position ${ENCODER} --link pcie:/dev/datadev_0?lane=3 --timeout 50`, options),
    1,
    'stdout',
    /^(?!.*\d\n$)/,
  );
});

t.test(
  'a second opener gets an error that names the holder, and a kill frees the destination',
  needsMockDriver,
  async (t) => {
    const { options } = await startCard(t);
    const first = spawnScamp(t, `watch App.Fmc.Position --period 5 ${ENCODER}`, options);
    await first.waitForOutput(/Position/);
    assertResult(t, await runScamp(`get App.Fmc.Position ${ENCODER}`, options), 1, 'stderr', /scamp serve|--server/);
    await first.stop('SIGKILL');
    t.equal((await runScamp(`get App.Fmc.Position ${ENCODER}`, options)).status, 0);
  },
);

t.test('discover lists the card, and with --probe the boards on its lanes', needsMockDriver, async (t) => {
  const { options, driver } = await startCard(t);
  const runDiscover = async (extraArguments) =>
    (await runScamp(`discover --devices ${driver.env.DATADEV_MOCK_DIRECTORY}${extraArguments}`, options)).stdout;
  t.notMatch(await runDiscover(''), /HighRateEncoder/);
  t.match(await runDiscover(' --probe'), /HighRateEncoder[^]*lane=0|lane=0[^]*HighRateEncoder/);
});

async function bringUpWithEvents(t) {
  const { options, driver, links } = await startCard(t);
  (await links[0].openStream(1)).receive((batch) => {
    for (let index = 0; index < batch.count; index++)
      driver.deliver(1, Buffer.from(getFrame(batch, index)), batch.flags[index]);
  });
  t.equal((await runScamp(`run bringup ${ENCODER}`, options)).status, 0);
  return options;
}

t.test(
  "a run claims its lane of the card, and stops although it holds the encoder's destination",
  needsMockDriver,
  async (t) => {
    const options = await bringUpWithEvents(t);
    const sequence = createTemporaryDirectory(t)('run.yml', 'steps:\n  - exec: RunControl.Start\n  - sleep: 100s\n');
    await spawnScamp(t, `run ${sequence} ${ENCODER}`, options).waitForOutput(/sleep/);
    const setLoopback = (lane) => runScamp(`set Lane[${lane}].Ctrl.Loopback=0 --board kcu1500-pgp4`, options);
    assertResult(t, await setLoopback(0), 1, 'stderr', /lane 0 is in use by an unrecorded run/);
    t.equal((await setLoopback(1)).status, 0);
    assertResult(t, await runScamp(`run stop ${ENCODER}`, options), 0, 'stderr', /Stopped an unrecorded run/);
    t.equal((await setLoopback(0)).status, 0);
  },
);

t.test('a run is recorded through the DMA buffers', needsMockDriver, async (t) => {
  const options = await bringUpWithEvents(t);
  const summary = await runScampJson(
    `record ${ENCODER} --rate 1kHz --events 300 --slow-update off --out ${createTemporaryDirectory(t)()}`,
    options,
  );
  t.hasStrict(summary, { events: 300, sources: { Encoder: { damaged: 0 } } });
  t.strictSame(summary.warnings, []);
});

t.test(
  "the CP2105's standard port is set to 115200 8N1, and the encoder responds through it",
  needsUmockdev,
  async (t) => {
    const server = await serveUart((await startEmulation(t)).boards[0].registers);
    t.after(() => server.close());
    const bridge = await startCp2105(t, server.url.slice('serial:'.length));
    const options = { env: bridge.env };
    t.hasStrict(await runScampJson(`get Core.AxiVersion.FpgaVersion ${ENCODER} --link usb:10c4:ea70`, options), {
      'Core.AxiVersion.FpgaVersion': { value: 0x0203_0000 },
    });
    t.strictSame(bridge.stdout.split('\n').slice(1, 4), [
      '4100010001000000',
      '411e00000100040000c20100',
      '4103000801000000',
    ]);
    assertResult(
      t,
      await runScamp(`get App.Fmc.Position ${ENCODER} --link usb:10c4:ea70?serial=other`, options),
      1,
      'stderr',
      /Found usb:10c4:ea70/,
    );
    t.match((await runScamp('discover', options)).stdout, /usb:10c4:ea70/);
  },
);

t.test(
  'an interface is detached from a kernel driver only with detach=true, and never from a program',
  needsUmockdev,
  async (t) => {
    const server = await serveUart((await startEmulation(t)).boards[0].registers);
    t.after(() => server.close());
    const getPosition = (bridge, options = '') =>
      runScamp(`get App.Fmc.Position ${ENCODER} --link usb:10c4:ea70${options}`, { env: bridge.env });
    const bridge = await startCp2105(t, server.url.slice('serial:'.length));
    mkdirSync(`${bridge.directory}/sys/devices/usb1/1-1/1-1:1.1/driver`, { recursive: true });
    assertResult(t, await getPosition(bridge), 1, 'stderr', /A kernel driver is bound to interface 1/);
    t.equal((await getPosition(bridge, '?detach=true')).status, 0);
    await bridge.waitForOutput(/driver\n.*driver\n/s);
    assertResult(t, await getPosition(await startCp2105(t, '/dev/null', 'busy')), 1, 'stderr', /in use by another/);
  },
);

t.test(
  'a card that is removed from the bus is reported, and is reconnected after a rescan',
  needsMockDriver,
  async (t) => {
    const { options, driver } = await startCard(t);
    const watch = spawnScamp(
      t,
      `watch Core.AxiVersion.ScratchPad --period 20 --timeout 200 ${ENCODER} --link pcie:${driver.device}`,
      options,
    );
    await watch.waitForOutput(/0x0+\n/);
    driver.unplug();
    await watch.waitForOutput(/stale/);
    driver.plugIn();
    await t.resolves(watch.waitForOutput(/stale[^]*0x0+\n/));
  },
);
