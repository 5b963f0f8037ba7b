import { once } from 'node:events';
import { type ServerResponse, createServer } from 'node:http';
import type { AddressInfo, Socket } from 'node:net';
import { Gauge, Registry } from 'prom-client';
import { UnavailableError } from '../../base/errors.ts';
import { formatSystemError } from '../../base/files.ts';
import type { Node } from '../../model/index.ts';
import type { Authenticator } from '../rpc/access-policy.ts';
import type { Address } from '../../transport/socket/reconnecting-connection.ts';
import { isLoopbackAddress } from '../../transport/tcp/peer-socket.ts';

const SEVERITY = { ok: 0, warning: 1, error: 2 };

/**
 * Serves health and selected values to Prometheus. Each scrape reads the hardware, and a value that fails is omitted.
 * On a loopback address, `authenticate` authorizes each scrape.
 */
export async function serveMetrics(
  root: Node,
  nodes: readonly Node[],
  { host, port }: Address,
  getClientCount: () => number,
  authenticate: Authenticator,
): Promise<{ url: string; close(): Promise<void> }> {
  for (const node of nodes) if (node.info.readChanges) throw node.createUsageError('poll');
  const registry = new Registry();
  const createGauge = (name: string, help: string, labelNames: string[]): Gauge =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const values = createGauge('scamp_value', 'The value of a node', ['path']);
  const health = createGauge('scamp_health', 'Health check severity: 0 ok, 1 warning, 2 error', ['path', 'check']);
  const emulated = createGauge('scamp_emulated', '1 for an emulated board', ['path']);
  const simulated = createGauge('scamp_simulated', '1 for a board in an HDL simulator', ['path']);
  const connected = createGauge('scamp_clients', 'Connected client count', []);
  const collectMetrics = async (): Promise<string> => {
    const [readings, findings, boards] = await Promise.all([root.tree.read(nodes), root.health(), root.boards()]);
    registry.resetMetrics();
    for (const { node, value, error } of readings)
      if (!error && typeof value !== 'string' && typeof value !== 'object')
        values.set({ path: node.path }, Number(value));
    for (const { path, name, severity } of [...findings, ...boards.flatMap((board) => board.findings)])
      health.set({ path, check: name }, SEVERITY[severity]);
    for (const board of boards) emulated.set({ path: board.path }, Number(board.emulated));
    for (const board of boards) simulated.set({ path: board.path }, Number(board.simulated));
    connected.set(getClientCount());
    return registry.metrics();
  };
  let pendingCollection: Promise<string> | undefined;
  let isPublic = false;
  const handleScrape = async (socket: Socket, response: ServerResponse): Promise<unknown> => {
    if (!isPublic && !(await authenticate(socket)))
      return response.writeHead(403, { connection: 'close' }).end('Not authorized. See --allow-read-group.\n');
    const text = await (pendingCollection ??= collectMetrics().finally(() => (pendingCollection = undefined)));
    return response.writeHead(200, { 'content-type': registry.contentType }).end(text);
  };
  const server = createServer(({ socket }, response) => {
    handleScrape(socket, response).catch((error) => {
      process.emitWarning(`A scrape of the metrics failed: ${String(error)}`);
      response.writeHead(500).end();
    });
  });
  await once(server.listen(port, host), 'listening').catch((error) => {
    throw new UnavailableError(`Cannot serve metrics: ${formatSystemError(error)}.`);
  });
  const bound = server.address() as AddressInfo;
  isPublic = !isLoopbackAddress(bound.address);
  return {
    url: `http://${host}:${bound.port}/metrics`,
    async close() {
      server.closeAllConnections();
      await once(server.close(), 'close');
    },
  };
}
