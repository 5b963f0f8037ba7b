import t from 'tap';
import { ZipArchive, createArchive, splitArchivePath } from '../../../tree/config/zip-archive.ts';
import { createTemporaryDirectory } from '../../support/programs.ts';

const TEXT = 'Gain: 1\n';
const archivePath = createTemporaryDirectory(t)('run.ZIP', createArchive('parts/a.yml', TEXT));

t.test('a member of exactly maxBytes is read, and a larger member is rejected', async (t) => {
  const archive = new ZipArchive(archivePath);
  t.equal(archive.readMember('parts/a.yml', TEXT.length).toString(), TEXT);
  t.throws(() => archive.readMember('parts/a.yml', TEXT.length - 1), /parts\/a\.yml: it is larger than/);
});

t.test('a path is split after the name of an existing archive', async (t) => {
  t.strictSame(splitArchivePath(`${archivePath}//parts/`), { archivePath, memberPath: 'parts' });
  t.equal(splitArchivePath(`${archivePath}.missing.zip/a.yml`), undefined);
});
