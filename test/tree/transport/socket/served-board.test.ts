import t from 'tap';
import { bindAllPorts } from '../../../../tree/transport/socket/served-board.ts';

const MAX_BIND_ATTEMPTS = 30;

for (const [code, port, expectedAttemptCount, expectedMessage] of [
  ['EADDRINUSE', undefined, MAX_BIND_ATTEMPTS, /the port is in use/],
  ['EADDRINUSE', 9000, 1, /127\.0\.0\.1:9000: the port is in use/],
  ['EACCES', undefined, 1, /: MESSAGE\.$/],
  ['ERR_SOCKET_BAD_PORT', 65_535, 1, /the maximum port is 65535/],
] as const) {
  t.test(`${code} with port ${port} releases the other ports after each attempt`, async (t) => {
    let closeCount = 0;
    const bindFirst = async () => ({ close: async () => void closeCount++ });
    const bindSecond = () => Promise.reject(Object.assign(new Error('MESSAGE'), { code }));
    await t.rejects(bindAllPorts([bindFirst, bindSecond], { port }, String), expectedMessage);
    t.equal(closeCount, expectedAttemptCount);
  });
}

t.test('an IPv6 host is bracketed in the URL', async (t) => {
  t.equal((await bindAllPorts([], { host: '::1', port: 9000 }, String)).url, '[::1]:9000');
});
