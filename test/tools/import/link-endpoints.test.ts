import t from 'tap';
import { formatEndpointUrl, identifyEndpoint } from '../../../tools/import/link-endpoints.ts';
import { createLinkGraph, createRssiStack } from '../../support/link-graphs.ts';

const SRP = ['protocols.srp.SrpV3'];
const identifyFirst = (...stacks) => identifyEndpoint(createLinkGraph(...stacks).links, 0);

t.test('each supported stack has a URL', async (t) => {
  const cases = [
    [[['hardware.axi.AxiMemMap', '/dev/datadev_1']], 'pcie:/dev/datadev_1'],
    [[SRP, ['hardware.axi.AxiStreamDma', '/dev/datadev_0', 0x2ff]], 'pcie:/dev/datadev_0?lane=2&vc=255'],
    [[SRP, ['interfaces.stream.TcpClient', 'localhost', 9000]], 'tcp://localhost:9000'],
    [[['interfaces.memory.TcpClient', '::1', 8000]], 'tcp+mem://[::1]:8000'],
    [createRssiStack('localhost', 8192, 3), 'udp://localhost:8192?packetizer=2&dest=3'],
    [createRssiStack('localhost', 8193, 0, 'Core'), 'udp://localhost:8193?packetizer=1&dest=0'],
  ];
  for (const [stack, url] of cases) t.equal(formatEndpointUrl(identifyFirst(stack)), url);
});

t.test('an unsupported stack has the name of its transport, and no URL', async (t) => {
  const cases = [
    [[['protocols.srp.SrpV0'], ['hardware.axi.AxiStreamDma', '/dev/datadev_0', 0]], /^SRPv0$/],
    [[['hardware.MemMap', 0, 4096]], /\/dev\/mem/],
    [[SRP], /^SRPv3 over a stream other than/],
    [[SRP, ['protocols.udp.Client', 'localhost', 8192]], /^SRPv3 over a stream other than/],
    [[['other.Memory']], /^other\.Memory$/],
  ];
  for (const [stack, pattern] of cases) {
    t.match(identifyFirst(stack).transport, pattern);
    t.equal(formatEndpointUrl(identifyFirst(stack)), undefined);
  }
});

t.test('the memory of a Device class is unspecified', async (t) => {
  t.strictSame(identifyFirst([['board']]), { kind: 'unspecified' });
});
