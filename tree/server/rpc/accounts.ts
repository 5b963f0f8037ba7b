// Looks up users and groups through the host's name service, so that LDAP and SSSD accounts are included.
import { execFile } from 'node:child_process';
import { userInfo } from 'node:os';
import { promisify } from 'node:util';
import { InputError } from '../../base/errors.ts';
import { escapeControlCharacters, quoteString } from '../../base/text.ts';

const LOOKUP_TIMEOUT_MS = 5000;

/** Runs a lookup program and returns its output, or undefined if it finds no entry or fails. */
async function runLookup(program: string, args: readonly string[]): Promise<string | undefined> {
  try {
    return (await promisify(execFile)(program, args, { timeout: LOOKUP_TIMEOUT_MS })).stdout.trim();
  } catch {
    return undefined;
  }
}

/** Resolves `name`, a user or group name or a numeric id, to the numeric id. */
export async function resolveId(kind: 'user' | 'group', name: string): Promise<number> {
  if (/^\d{1,10}$/.test(name)) return Number(name);
  const entry = await runLookup('getent', ['--', kind === 'user' ? 'passwd' : 'group', name]);
  if (!entry) throw new InputError(`This host has no ${kind} ${quoteString(name)}.`);
  return Number(entry.split(':')[2]);
}

/** Returns the account name of `uid`, or undefined if it has no account. */
export async function getUserName(uid: number): Promise<string | undefined> {
  if (uid === process.geteuid?.()) return Promise.try(() => userInfo().username).catch(() => undefined);
  return (await runLookup('getent', ['passwd', String(uid)]))?.split(':')[0];
}

/** Returns the primary and supplementary groups of the account. */
export async function getGroupIds(userName: string): Promise<number[]> {
  return (await runLookup('id', ['-G', '--', userName]))?.split(' ').map(Number) ?? [];
}

export function formatUser(uid: number, name: string | undefined): string {
  return name === undefined ? `uid ${uid}` : `${escapeControlCharacters(name)} (uid ${uid})`;
}
