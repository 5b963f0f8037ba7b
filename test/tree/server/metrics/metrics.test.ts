import t from 'tap';
import { serveMetrics } from '../../../../tree/server/metrics/metrics.ts';

async function scrapeMetrics(t, readings, client) {
  const root = {
    tree: { read: async () => readings },
    health: async () => [{ path: 'App', name: 'Link', severity: 'error' }],
    boards: async () => [],
  };
  const server = await serveMetrics(
    root,
    [],
    { host: '127.0.0.1', port: 0 },
    () => 3,
    async () => client,
  );
  t.after(() => server.close());
  return fetch(server.url);
}

t.test('a scrape omits stale and non-numeric values', async (t) => {
  const readings = [
    { node: { path: 'Gain' }, value: 5n },
    { node: { path: 'Stale' }, value: 1, error: new Error('Timeout') },
    { node: { path: 'Label' }, value: '7' },
    { node: { path: 'Taps' }, value: [1] },
  ];
  const text = await (await scrapeMetrics(t, readings, { name: 'reader' })).text();
  t.strictSame(text.match(/^scamp_.*/gm), [
    'scamp_value{path="Gain"} 5',
    'scamp_health{path="App",check="Link"} 2',
    'scamp_clients 3',
  ]);
});

t.test('an unauthenticated scrape is rejected', async (t) => {
  t.equal((await scrapeMetrics(t, [], undefined)).status, 403);
});

t.test('a node whose read has a side effect cannot be a metric', async (t) => {
  const fifo = { info: { readChanges: true }, createUsageError: (operation) => new RangeError(operation) };
  await t.rejects(serveMetrics({}, [fifo], { host: '127.0.0.1', port: 0 }), new RangeError('poll'));
});

t.test('only a node whose read has no side effect is served', async (t) => {
  const serveNode = (readChanges) => {
    const node = { info: { readChanges }, createUsageError: (usage) => new Error(`Cannot ${usage}`) };
    return serveMetrics({}, [node], { host: '127.0.0.1', port: 0 }).then((server) => server.close());
  };
  await t.resolves(serveNode(false));
  await t.rejects(serveNode(true), /Cannot poll/);
});
