import t from 'tap';
import { open } from 'scamp';
import { openPseudoTerminal, serveUart } from '../../../tree/transport/serial/pty-server.ts';
import { SrpEndpoint } from '../../../tree/transport/srp/srp-endpoint.ts';
import { serveTcpMemory, serveTcpStream } from '../../../tree/transport/tcp/tcp-server.ts';
import { UartEndpoint } from '../../../tree/transport/uart/uart-endpoint.ts';
import { serveUdp } from '../../../tree/transport/udp/udp-server.ts';
import { runScamp } from '../../support/cli.ts';
import { findFreePort } from '../../support/ports.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';
import { captureError, openTree } from '../../support/trees.ts';
import { createTestBus, testBoard } from './test-board.ts';

const board = { type: 'test', rootName: 'Root', reach: 'srp', map: testBoard };
const SERVERS = {
  tcp: (bus, { port }) => serveTcpStream({ bus }, { port }),
  'tcp+mem': (bus, { port }) => serveTcpMemory({ bus }, { port }),
  udp: (bus, { port }) => serveUdp({ bus }, { port }),
  serial: (bus, { alias }) => serveUart(bus, alias),
};

const waitForValue = (node) =>
  new Promise((resolve) => {
    const cancel = node.watch(
      [node],
      ([reading]) => {
        if (reading.error) return;
        cancel();
        resolve(reading.value);
      },
      {
        periodMs: 20,
      },
    );
  });

for (const [name, serve] of Object.entries(SERVERS)) {
  t.test(
    `${name}: a lost link fails calls, leaves the value stale, and reconnects without repeating a write`,
    async (t) => {
      const address = { port: await findFreePort(8), alias: createTemporaryDirectory(t)('tty') };
      let server = await serve(createTestBus(), address);
      const root = await openTree(t, { board, link: server.url, timeoutMs: 500 });
      const word = root.Memory.Word[0];
      await word.set(5);
      await server.close();
      t.match((await captureError(word.get())).kind, /link-lost|no-reply/);
      t.equal((await captureError(word.set(6))).kind, 'link-lost');
      t.equal(word.last.value, 5);
      t.type(word.last.error, Error);
      server = await serve(createTestBus(), address);
      t.after(() => server.close());
      t.equal(await waitForValue(word), 0);
    },
  );
}

t.test('a bus error, a firmware timeout and no reply are three errors, and the timeout latches', async (t) => {
  const endpoint = new SrpEndpoint(createTestBus());
  let requests;
  const server = await serveTcpStream({
    bus: createTestBus(),
    srp: { handleRequest: (...all) => (requests === undefined ? endpoint.handleRequest(...all) : void requests++) },
  });
  t.after(() => server.close());
  const root = await openTree(t, { board, link: server.url, timeoutMs: 300, retries: 2 });
  t.hasStrict(await captureError(root.Hole.get()), { kind: 'bus', path: 'Hole', address: 0x200, link: server.url });
  t.equal((await captureError(root.Hang.get())).kind, 'firmware-timeout');
  t.match((await captureError(root.Fired.get())).message, /reset/);
  requests = 0;
  t.equal((await captureError(root.Fired.get())).kind, 'no-reply');
  t.equal(requests, 3, 'a read is retried as often as stated');
  await captureError(root.Fire.exec());
  t.equal(requests, 4, 'a strobe is never retried');
});

t.test('a partial write that the UART firmware holds is not completed by opening the port', async (t) => {
  const bus = createTestBus();
  const endpoint = new UartEndpoint(bus);
  endpoint.handleInput('w 00000004 12');
  const terminal = await openPseudoTerminal((text) => terminal.send(endpoint.handleInput(text)));
  t.after(() => terminal.close());
  const root = await openTree(t, { board, link: `serial:${terminal.path}`, timeoutMs: 100 });
  await root.Fired.get().catch(() => {});
  t.equal(bus.read(4, 1)[0], 0);
});

t.test('a serial port is locked against a second user', async (t) => {
  const server = await serveUart(createTestBus());
  t.after(() => server.close());
  await (await openTree(t, { board, link: server.url })).Fired.get();
  t.hasStrict(await captureError(open({ board, link: server.url })), { kind: 'unavailable' });
});

t.test('a trace replays, and reports where another run diverges from it', async (t) => {
  const trace = createTemporaryDirectory(t)('trace.jsonl');
  const setScratchPad = (value, target) =>
    runScamp(`set Core.AxiVersion.ScratchPad=${value} --board encoder-kcu105 ${target}`);
  t.equal((await setScratchPad(7, `--sim --trace ${trace}`)).status, 0);
  t.equal((await setScratchPad(7, `--link replay:${trace}`)).status, 0);
  const diverged = await setScratchPad(8, `--link replay:${trace}`);
  t.equal(diverged.status, 1);
  t.match(diverged.stderr, /diverges from .*trace.jsonl:\d+: it writes 0x00000008/);
});
