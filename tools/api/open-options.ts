import type { Tracer } from '../../tree/access/index.ts';
import type { Clock } from '../../tree/base/clock.ts';
import { InputError } from '../../tree/base/errors.ts';
import { quoteString, suggestName } from '../../tree/base/text.ts';
import type { Rig } from '../../tree/config/rig.ts';
import type { BoardDefinition, DeviceDefinition, Members } from '../../tree/model/index.ts';
import type { Plugin } from '../../tree/registry/registry.ts';
import type { Link } from '../../tree/transport/link.ts';

export interface OpenOptions {
  /** One board: a registered type, the file of a YAML map or of a module, or a definition object. */
  readonly board?: string | BoardDefinition | DeviceDefinition;
  /** Link URL or Link object of `board`. The default is `pcie:/dev/datadev_0`. */
  readonly link?: string | Link;
  /** Several boards: the path of a rig file, or its parsed contents. */
  readonly rig?: string | Rig;
  /** Plugins, as module files or functions. They run after those of `rig`, and affect only this tree. */
  readonly plugins?: readonly (string | Plugin)[];
  /** Open the built-in emulated rig, or emulate only `board` if it is set. */
  readonly sim?: boolean;
  /** URL of a running `scamp serve` process, or `rogue://HOST:PORT` for a running Rogue application. */
  readonly server?: string;
  /** Path of a carpeDM schedule file, which an emulated `DataMaster` runs, with or without a rig. */
  readonly schedule?: string;
  readonly dialect?: 'v8' | 'v9';
  /** Paths of the client's secret key (`key`) and the server's public key (`serverKey`), if the server requires keys. */
  readonly key?: string;
  readonly serverKey?: string;
  /** The name or uid that a server without keys must run as. The default is this process's user, or root. */
  readonly serverUser?: string;
  readonly readOnly?: boolean;
  /** Declares that no other program accesses the registers, which permits writes to bank selectors. */
  readonly exclusive?: boolean;
  /** Write even to a board that reports a different firmware image. */
  readonly force?: boolean;
  /** Reply timeout in milliseconds. The default is 1000. */
  readonly timeoutMs?: number;
  /** Timeout of a run-control transition, such as `30s`. Overrides the rig's value. */
  readonly transitionTimeout?: string;
  /** Retry count of a side-effect-free read after a timeout. The default is 1. */
  readonly retries?: number;
  /** A file to log each bus operation to, or a callback that receives them. */
  readonly trace?: string | Tracer;
  /** Replace the `trace` file if it exists. */
  readonly overwrite?: boolean;
  /** If true, a link that fails to open is reported as down and retried, instead of failing `open`. */
  readonly keepGoing?: boolean;
  /** Build the tree without opening any link, for listing nodes and validating files. */
  readonly offline?: boolean;
  /** @internal Fetch only the root of a Rogue application. The caller loads other nodes with `loadNodes`. */
  readonly lazy?: boolean;
  /** Emulator options: the faults to inject, the random seed, and whether virtual time is paced to the wall clock. */
  readonly faults?: readonly string[];
  readonly seed?: number;
  readonly realTime?: boolean;
  /** Additional software devices, added to the root. */
  readonly devices?: Members;
  /** Clock override for tests. Must be a VirtualClock if any board is emulated. */
  readonly clock?: Clock;
}

const OPTION_NAMES = (
  'board link rig sim server key serverKey readOnly exclusive force timeoutMs retries trace keepGoing offline ' +
  'transitionTimeout faults seed realTime devices clock schedule dialect serverUser overwrite plugins lazy'
).split(' ');

/** Rejects unknown keys, so that a misspelled `readonly` cannot open a board for writing. */
export function checkOptions(options: OpenOptions): void {
  const unknown = Object.keys(options).find((key) => !OPTION_NAMES.includes(key));
  if (unknown)
    throw new InputError(`open has no option ${quoteString(unknown)}. ${suggestName(unknown, OPTION_NAMES)}`);
  const { board, link, rig, sim, server, timeoutMs = 1, retries = 0 } = options;
  const violations: [unknown, string][] = [
    [!Array.isArray(options.plugins ?? []), 'The option "plugins" must be an array of file names and functions.'],
    [link && !board, '--link requires --board TYPE.'],
    [
      !board && !rig && !sim && !server && !options.schedule,
      'No target was specified. Use --board TYPE --link URL, --rig FILE, --sim or --server URL.',
    ],
    [
      server && (board || rig || sim || options.schedule),
      '--server cannot be combined with --board, --rig, --sim or --schedule.',
    ],
    [
      server && options.transitionTimeout,
      '--transition-timeout cannot be combined with --server. Pass it to `scamp serve`, or set RunControl.TimeoutMs.',
    ],
    [server && options.trace, '--trace cannot be combined with --server. Pass it to `scamp serve`.'],
    [rig && (board || sim), '--rig cannot be combined with --board or --sim.'],
    [sim && link, '--sim cannot be combined with --link.'],
    [
      !(timeoutMs > 0 && timeoutMs <= 600_000),
      `The timeout must be greater than 0 ms and at most 600000 ms; received ${timeoutMs}.`,
    ],
    [
      !(Number.isInteger(retries) && retries >= 0 && retries <= 100),
      `The retry count must be an integer from 0 to 100; received ${retries}.`,
    ],
  ];
  for (const [isViolated, message] of violations) if (isViolated) throw new InputError(message);
}
