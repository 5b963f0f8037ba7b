import t from 'tap';
import { checkOptions } from '../../../tools/api/open-options.ts';

const SERVER = 'tcp://127.0.0.1:1';
const MAX_TIMEOUT_MS = 600_000;
const MAX_RETRIES = 100;

for (const options of [
  { board: 'xpm' },
  { board: 'xpm', link: 'sim:' },
  { board: 'xpm', sim: true },
  { rig: 'rig.yml', trace: 'trace.jsonl', transitionTimeout: '1s' },
  { server: SERVER },
  { schedule: 'a.dot' },
  { sim: true, timeoutMs: MAX_TIMEOUT_MS, retries: MAX_RETRIES },
  { sim: true, timeoutMs: 0.1, retries: 0 },
]) {
  t.test(`${JSON.stringify(options)} is accepted`, async (t) => t.doesNotThrow(() => checkOptions(options)));
}

for (const [options, message] of [
  [{}, /^No target was specified/],
  [{ sim: true, readonly: true }, /no option "readonly". Did you mean "readOnly"/],
  [{ link: 'sim:' }, /^--link requires --board/],
  [{ server: SERVER, board: 'xpm' }, /^--server cannot be combined/],
  [{ server: SERVER, rig: 'rig.yml' }, /^--server cannot be combined/],
  [{ server: SERVER, sim: true }, /^--server cannot be combined/],
  [{ server: SERVER, schedule: 'a.dot' }, /^--server cannot be combined/],
  [{ server: SERVER, transitionTimeout: '1s' }, /^--transition-timeout cannot be combined/],
  [{ server: SERVER, trace: 'trace.jsonl' }, /^--trace cannot be combined/],
  [{ rig: 'rig.yml', board: 'xpm' }, /^--rig cannot be combined/],
  [{ rig: 'rig.yml', sim: true }, /^--rig cannot be combined/],
  [{ board: 'xpm', sim: true, link: 'sim:' }, /^--sim cannot be combined/],
  [{ sim: true, timeoutMs: 0 }, /^The timeout .* received 0/],
  [{ sim: true, timeoutMs: MAX_TIMEOUT_MS + 1 }, /^The timeout .* received 600001/],
  [{ sim: true, retries: -1 }, /^The retry count .* received -1/],
  [{ sim: true, retries: 0.5 }, /^The retry count .* received 0.5/],
  [{ sim: true, retries: MAX_RETRIES + 1 }, /^The retry count .* received 101/],
]) {
  t.test(`${JSON.stringify(options)} is rejected`, async (t) => {
    t.throws(() => checkOptions(options), { name: 'InputError', message });
  });
}
