import { readFileSync, readdirSync, readlinkSync } from 'node:fs';
import t from 'tap';
import { open } from '../../tools/api/open.ts';
import { findFreePort } from '../support/ports.ts';
import { startService } from '../support/programs.ts';

const PORT_COUNT = 128;
const TCP_LISTEN = '0A';

function listListeningPorts(pid) {
  const sockets = readdirSync(`/proc/${pid}/fd`).map((descriptor) => readlinkSync(`/proc/${pid}/fd/${descriptor}`));
  return readFileSync('/proc/net/tcp', 'utf8')
    .split('\n')
    .map((row) => row.trim().split(/\s+/))
    .filter((row) => row[3] === TCP_LISTEN && sockets.includes(`socket:[${row[9]}]`))
    .map((row) => parseInt(row[1].split(':')[1], 16));
}

t.test('with --port, the emulated rig stays within 128 ports, and an upper lane works', async (t) => {
  const firstPort = await findFreePort(PORT_COUNT);
  const { child, rig, links } = await startService(t, `sim --port ${firstPort}`);
  const urls = [...Object.values(links).flat(), rig.absoluteEncoder.listen];
  const namedPorts = urls.flatMap((url) => /\.1:(\d+)/.exec(url)?.[1] ?? []).map(Number);
  const ports = [...listListeningPorts(child.pid), ...namedPorts];
  t.equal(Math.min(...ports), firstPort);
  t.ok(Math.max(...ports) < firstPort + PORT_COUNT, `the last port is ${Math.max(...ports)}`);

  const receivers = { Tdet: { group: 0, lane: 3 } };
  await using root = await open({ rig: { ...rig, receivers, absoluteEncoder: undefined } });
  await root.node('RunControl.Step').exec(10);
  t.equal(await root.node('RunControl.Events').get(), 10);
});
