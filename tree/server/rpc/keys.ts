// CURVE authenticates a client, but ZeroMQ's binding does not identify the sender of a message. So a request also carries a
// token that is derived from the secret key, and the public file has the token's hash.
import { createHash } from 'node:crypto';
import { InputError } from '../../base/errors.ts';
import { readText } from '../../base/files.ts';
import { escapeControlCharacters } from '../../base/text.ts';
import { loadZeromq } from './messages.ts';

export interface PublicKey {
  readonly name: string;
  readonly publicKey: string;
  readonly tokenHash: string;
}

export interface SecretKey extends PublicKey {
  readonly secretKey: string;
}

export const hashKey = (text: string): string => createHash('sha256').update(text).digest('hex');
export const createToken = ({ secretKey }: Pick<SecretKey, 'secretKey'>): string => hashKey(`scamp token ${secretKey}`);

export async function generateKey(name: string): Promise<SecretKey> {
  const pair = (await loadZeromq()).curveKeyPair();
  return { name, ...pair, tokenHash: hashKey(createToken(pair)) };
}

const Z85 = '0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-:+=^!/*?&<>()[]{}@%$#';
const isZ85Key = (text: unknown): boolean =>
  typeof text === 'string' && text.length === 40 && text.split('').every((character) => Z85.includes(character));

/** Formats a handshake's key in the encoding of the key files. */
export function formatKey(bytes: Buffer): string {
  const words = Array.from({ length: bytes.length >> 2 }, (_, index) => bytes.readUInt32BE(4 * index));
  return words.flatMap((word) => [4, 3, 2, 1, 0].map((power) => Z85[Math.floor(word / 85 ** power) % 85])).join('');
}

export function readKey(file: string, kind: 'secret'): SecretKey;
export function readKey(file: string, kind: 'public'): PublicKey;
export function readKey(file: string, kind: 'secret' | 'public'): PublicKey {
  const text = readText(file, 1 << 20);
  let key: Partial<SecretKey> | undefined;
  try {
    key = JSON.parse(text);
  } catch {
    // Reported below.
  }
  if (isZ85Key(key?.publicKey) && typeof key!.name === 'string' && (kind === 'public' || isZ85Key(key!.secretKey)))
    return key as SecretKey;
  throw new InputError(
    `${escapeControlCharacters(file)} is not a ${kind === 'secret' ? '.key' : '.pub'} file of \`scamp keygen\`.`,
  );
}
