import t from 'tap';
import { formatFinding, readStatus } from '../../../devices/daq/diagnostics/status.ts';
import { open } from '../../../tools/api/open.ts';
import {
  AxiResponse,
  BusError,
  FirmwareTimeoutError,
  NoReplyError,
  aggregateErrors,
} from '../../../tree/base/errors.ts';
import { check, device, uint } from '../../../tree/model/index.ts';
import { packError, unpackError } from '../../../tree/server/rpc/messages.ts';
import { serveUart } from '../../../tree/transport/serial/pty-server.ts';
import { serveTcpMemory, serveTcpStream } from '../../../tree/transport/tcp/tcp-server.ts';
import { serveUdp } from '../../../tree/transport/udp/udp-server.ts';
import { captureError } from '../../support/trees.ts';

const map = device('A board whose registers all fail', {
  Block: device('', { Ready: uint(0x40, '') }, { health: [check('Ready', ['Ready'], () => undefined)] }),
  Name: uint(0x80, ''),
});
const board = { type: 'test', rootName: 'Root', reach: 'srp', map };
const identity = { inputs: ['Name'], judge: () => t.fail('The identity cannot be read') };

function createFailingBus(error: Error) {
  const throwError = (): never => {
    throw error;
  };
  return { maxWords: 1024, depth: 1, read: throwError, write: throwError };
}

const SERVERS = { tcp: serveTcpStream, 'tcp+mem': serveTcpMemory, udp: serveUdp, serial: ({ bus }) => serveUart(bus) };

async function openBoard(test, scheme: string, served: object, options: object = {}) {
  const server = await SERVERS[scheme](served);
  const root = await open({ board, link: server.url, retries: 0, ...options });
  test.after(() => root.close().finally(() => server.close()));
  return { root, url: server.url };
}

for (const scheme of Object.keys(SERVERS)) {
  for (const [name, axiResponse] of Object.entries(AxiResponse)) {
    t.test(`${scheme}: ${name} is typed, and the status names the path, the address and the link`, async (t) => {
      const { root, url } = await openBoard(t, scheme, {
        bus: createFailingBus(new BusError('refused', { axiResponse })),
      });
      const error = await captureError(root.node('Block.Ready').get());
      const details = { path: 'Block.Ready', address: 0x40, link: url, axiResponse };
      t.strictSame(error.details, details);
      t.match(error.reason, new RegExp(`\\(${name}\\)\\. Check`));
      const { cause } = await readStatus(root);
      t.strictSame(cause?.failure, details);
      t.equal(formatFinding(cause!), `Block.Ready (0x00000040 on ${url}): ${error.reason}`);
    });
  }
}

t.test('a failed identity read names its register', async (t) => {
  const served = { bus: createFailingBus(new BusError('refused')) };
  const { root, url } = await openBoard(t, 'tcp', served, { board: { ...board, identity } });
  const { cause } = await readStatus(root);
  t.equal(formatFinding(cause!).split(': ')[0], `Name (0x00000080 on ${url})`);
});

for (const [scheme, noReplyHint, resetHint] of [
  ['tcp', /stream bridge.*simulator=true/, /Reload the FPGA/],
  ['udp', /UDP port.*`packetizer`/, /Reload the FPGA/],
] as const) {
  t.test(`${scheme}: the hint after no reply and after a firmware timeout is that of the scheme`, async (t) => {
    const bus = createFailingBus(new FirmwareTimeoutError('timeout'));
    const unresponsive = await openBoard(
      t,
      scheme,
      { bus, srp: { handleRequest: () => undefined } },
      { timeoutMs: 300 },
    );
    t.match((await captureError(unresponsive.root.node('Name').get())).reason, noReplyHint);
    const blocked = await openBoard(t, scheme, { bus });
    t.match((await captureError(blocked.root.node('Name').get())).reason, resetHint);
  });
}

t.test('the AXI response survives added context and the server protocol', async (t) => {
  const error = new BusError('refused', { axiResponse: AxiResponse.SLVERR }).withLocation({
    path: 'A',
    address: 4,
    link: 'sim:',
  });
  const details = { path: 'A', address: 4, link: 'sim:', axiResponse: AxiResponse.SLVERR };
  t.strictSame(error.withContext('configure').details, details);
  t.strictSame(unpackError(JSON.parse(JSON.stringify(packError(error)))).details, details);
});

t.test('failures that share a line keep the first address', async (t) => {
  const errors = [4, 8].map((address) => new NoReplyError('No reply.', { path: `R${address}`, address, link: 'sim:' }));
  t.equal(aggregateErrors(errors).message, 'R4 at 0x00000004 and 1 more (sim:): No reply.');
});

t.test('tcp with simulator=true: the hint after a firmware timeout is to restart the simulator', async (t) => {
  const server = await serveTcpStream({ bus: createFailingBus(new FirmwareTimeoutError('timeout')) });
  t.after(() => server.close());
  await using root = await open({ board, link: `${server.url}?simulator=true` });
  t.match((await captureError(root.node('Name').get())).reason, /Restart the simulator\.$/);
});
