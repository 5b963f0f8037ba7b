// Selects the settings file of a server.
import { hash } from 'node:crypto';
import { realpathSync } from 'node:fs';
import { hostname } from 'node:os';
import { join, resolve } from 'node:path';
import { getStateDirectory } from '../../tree/base/files.ts';
import { getOrigin } from '../../tree/model/boards.ts';
import type { BoardReport } from '../../tree/model/info.ts';
import { parseEndpoint } from '../../tree/server/rpc/messages.ts';
import { getScheme } from '../../tree/transport/link-url.ts';
import { SettingsFile } from './settings-file.ts';

/** The options of `scamp serve` that identify a server. */
export interface ServerTarget {
  readonly rig?: string;
  readonly board?: string;
  readonly link?: string;
  readonly listen: string;
}

export function getSettingsDirectory(): string {
  const { SCAMP_STATE_DIRECTORY: explicitDirectory, STATE_DIRECTORY: systemdDirectories } = process.env;
  return systemdDirectories && !explicitDirectory ? resolve(systemdDirectories.split(':')[0]) : getStateDirectory();
}

function describeTarget({ rig, board, link }: ServerTarget): string {
  if (rig) return realpathSync(rig);
  if (!board) return 'the built-in rig';
  return `${/[./]/.test(board) ? resolve(board) : board} ${link ?? ''}`.trim();
}

/**
 * Returns the file of the server with this host, port, target and origin. The link schemes are included because a board
 * that does not reply cannot report that it is emulated.
 */
export function selectSettingsFile(
  target: ServerTarget,
  boards: readonly Pick<BoardReport, 'link' | 'emulated' | 'simulated'>[],
): SettingsFile {
  const server = {
    host: hostname(),
    port: parseEndpoint(target.listen).address.port,
    target: describeTarget(target),
    origin: getOrigin(boards),
    schemes: [...new Set(boards.map(({ link }) => getScheme(link) ?? ''))].filter(Boolean).toSorted(),
  };
  const name = `settings-${server.origin}-${server.port}-${hash('sha256', JSON.stringify(server)).slice(0, 16)}.json`;
  return new SettingsFile(join(getSettingsDirectory(), name), server);
}
