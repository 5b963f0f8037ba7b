// ZIP archives of configuration files. Rogue compresses its archives with LZMA, which node:zlib does not support; `xz` decodes it.
import { spawnSync } from 'node:child_process';
import { existsSync, statSync } from 'node:fs';
import zlib, { type ZipEntry } from 'node:zlib';
import { InputError } from '../base/errors.ts';
import { readBytes, formatSystemError } from '../base/files.ts';
import { escapeControlCharacters } from '../base/text.ts';
import { suppressWarnings } from '../base/warnings.ts';

const ZIP_LIMITS = { archiveBytes: 256 << 20, extractedBytes: 256 << 20, lzmaMemoryBytes: 256 << 20 } as const;

const LZMA_METHOD = 14;
/** An LZMA entry starts with a version (2 bytes) and the length of the properties (2 bytes), which follow. */
const LZMA_PROPERTIES_START = 4;
const LZMA_PROPERTIES_END = 9;

/** Type of a method that @types/node does not declare. */
type RawZipEntry = ZipEntry & { rawContentSync(): Buffer };

function decompressLzma(entry: RawZipEntry): Buffer {
  const compressed = entry.rawContentSync();
  // The .lzma format consists of the entry's properties, the uncompressed size and the entry's stream.
  const size = Buffer.alloc(8);
  const hasEndMarker = (entry.flags & 0b10) !== 0;
  size.writeBigInt64LE(hasEndMarker ? -1n : BigInt(entry.size));
  const properties = compressed.subarray(LZMA_PROPERTIES_START, LZMA_PROPERTIES_END);
  const { status, stdout, stderr, error } = spawnSync(
    'xz',
    ['--decompress', '--format=lzma', `--memlimit-decompress=${ZIP_LIMITS.lzmaMemoryBytes}`],
    { input: Buffer.concat([properties, size, compressed.subarray(LZMA_PROPERTIES_END)]), maxBuffer: entry.size + 1 },
  );
  if ((error as NodeJS.ErrnoException | undefined)?.code === 'ENOENT')
    throw new Error('it is compressed with LZMA, which requires the program xz on PATH. Install xz-utils');
  if (status !== 0 || zlib.crc32(stdout) !== entry.crc32)
    throw new Error(`its LZMA data are corrupt (${stderr?.toString().trim() || 'size or CRC-32 mismatch'})`);
  return stdout;
}

export class ZipArchive {
  private readonly path: string;
  private readonly entries: Map<string, ZipEntry>;
  private extractedBytes = 0;

  constructor(path: string) {
    this.path = path;
    const content = readBytes(path, ZIP_LIMITS.archiveBytes);
    try {
      const files = suppressWarnings(() => [...zlib.ZipEntry.read(content)]).filter((entry) => !entry.isDirectory);
      this.entries = new Map(files.map((entry) => [entry.name, entry]));
    } catch (error) {
      throw new InputError(
        `Cannot read ${escapeControlCharacters(path)} as a ZIP archive: ${formatSystemError(error)}.`,
      );
    }
  }

  /** The paths of the members, relative to the archive. */
  get memberPaths(): string[] {
    return [...this.entries.keys()];
  }

  /** Decompresses one file in memory, and checks its CRC-32. */
  readMember(memberPath: string, maxBytes: number): Buffer {
    try {
      const entry = this.entries.get(memberPath);
      if (!entry) throw new Error('the archive has no such file');
      if (entry.size > maxBytes) throw new Error(`it is larger than ${maxBytes / 2 ** 20} MiB`);
      this.extractedBytes += entry.size;
      if (this.extractedBytes > ZIP_LIMITS.extractedBytes)
        throw new Error(`at most ${ZIP_LIMITS.extractedBytes / 2 ** 20} MiB are extracted from one archive`);
      return entry.method === LZMA_METHOD ? decompressLzma(entry as RawZipEntry) : entry.contentSync();
    } catch (error) {
      throw new InputError(
        `Cannot read ${escapeControlCharacters(`${this.path}/${memberPath}`)}: ${formatSystemError(error)}.`,
      );
    }
  }
}

/** Splits `run.zip/defaults/a.yml`. Returns undefined unless a component of the path is a file whose name ends in `.zip`. */
export function splitArchivePath(path: string): { archivePath: string; memberPath: string } | undefined {
  for (const { index, 0: suffix } of path.matchAll(/\.zip(?=\/|$)/gi)) {
    const archivePath = path.slice(0, index + suffix.length);
    if (existsSync(archivePath) && statSync(archivePath).isFile())
      return { archivePath, memberPath: path.slice(archivePath.length).replace(/^\/+|\/+$/g, '') };
  }
  return undefined;
}

/** Creates an archive with one file, compressed with Deflate, which every ZIP reader supports. */
export function createArchive(memberPath: string, text: string): Buffer {
  return suppressWarnings(() =>
    Buffer.concat([...zlib.createZipArchiveSync([zlib.ZipEntry.createSync(memberPath, Buffer.from(text))])]),
  );
}
