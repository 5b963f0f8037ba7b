import t from 'tap';
import { parseLinkUrl } from '../../../../tree/transport/link-url.ts';
import { UART_OPTIONS, parseUartSettings } from '../../../../tree/transport/uart/uart-options.ts';

const parseQuery = (query: string) => parseUartSettings(parseLinkUrl(`serial:port?${query}`, UART_OPTIONS));

t.test('the default is 115200 8N1', async (t) => {
  t.strictSame(parseQuery(''), { baud: 115_200, parity: 'none', stopBits: 1, finish: false });
});

t.test('choices are case-insensitive', async (t) => {
  t.strictSame(parseQuery('baud=300&parity=EVEN&stopBits=2&finish=True'), {
    baud: 300,
    parity: 'even',
    stopBits: 2,
    finish: true,
  });
});

t.test('an invalid choice is rejected with the valid ones', async (t) => {
  t.throws(() => parseQuery('parity=mark'), /parity must be none, odd or even; received "mark"/);
});
