import t from 'tap';
import { runScamp } from '../support/cli.ts';
import { listFilesWithPrefix, needsReference, readJson, getReferencePath } from '../support/paths.ts';

t.test("dump matches each listing of upstream's files", needsReference, async (t) => {
  const listings = listFilesWithPrefix(getReferencePath('daq/samples'), '').filter((file) =>
    file.endsWith('.xtc2.json'),
  );
  t.ok(listings.length > 0);
  for (const listing of listings) {
    const { stdout } = await runScamp(['dump', '--json', listing.replace(/\.json$/, '')]);
    t.strictSame(
      stdout
        .trim()
        .split('\n')
        .map((line) => JSON.parse(line)),
      readJson(listing).datagrams,
      listing,
    );
  }
});
