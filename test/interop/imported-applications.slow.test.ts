// Imports upstream's applications, and loads their configuration files with both scamp and Rogue.
// SCAMP_PYROGUE_APPLICATIONS is a directory that has a checkout of each repository, with its submodules.
import { globSync } from 'node:fs';
import { basename, join } from 'node:path';
import t from 'tap';
import { runScamp } from '../support/cli.ts';
import { compareConfigLoads, importApplication } from '../support/imported-applications.ts';
import { needsRogue } from '../support/paths.ts';

const checkouts = process.env.SCAMP_PYROGUE_APPLICATIONS;
const options = {
  skip: needsRogue.skip || (!checkouts && 'SCAMP_PYROGUE_APPLICATIONS does not name a directory of applications'),
  timeout: 1_200_000,
};
const CAMERAS = ['BaslerAce', 'ImperxC1921', 'JaiCm140', 'JaiGo5000m', 'Opal1000', 'Piranha4', 'Up900cl12b'];
t.setTimeout(3_600_000);

const listFiles = (repository, pattern) => globSync(join(checkouts, repository, pattern)).toSorted();

/** Imports a Root, and checks that its map has every register and opens on the emulator. */
async function importRoot(t, repository, target, args = {}) {
  const [module, className] = target.split(':');
  const pythonPaths = listFiles(repository, '{firmware,software,firmware/submodules/*}/python');
  const application = await importApplication(t.testdir(), { module, className, args }, pythonPaths);
  const { counts, omitted, link } = application.summary;
  t.comment(`${repository}: ${link} ${JSON.stringify(counts)}, ${omitted.length} omitted`);
  t.equal(counts.registers.imported, counts.registers.total, 'every RemoteVariable is imported');
  t.equal((await runScamp(['ls', '--board', application.board, '--sim'])).status, 0);
  return application;
}

async function assertSameMemory(t, application, files) {
  const results = await compareConfigLoads(application, files);
  for (const { file, error, differences, wordCount, omitted } of results) {
    t.strictSame({ error, differences }, { error: undefined, differences: [] }, basename(file));
    t.ok(wordCount > 0, `Rogue wrote ${wordCount} words; ${omitted?.length} omitted settings`);
  }
  return results;
}

for (const camera of CAMERAS) {
  t.test(`cameralink-gateway with ${camera}`, options, async (t) => {
    const laneEntries = [0, 1, 2, 3].map((lane) => `${lane}:"${camera}"`);
    const args = { laneConfig: `{${laneEntries.join()}}`, enLclsII: 'True' };
    const application = await importRoot(t, 'cameralink-gateway', 'cameralink_gateway:ClinkDevRoot', args);
    const patterns = [`${camera}/*.yml`, ...(camera === 'Opal1000' ? ['*.yml'] : [])];
    const files = patterns.flatMap((pattern) => listFiles('cameralink-gateway', `software/config/${pattern}`));
    t.equal(files.length, camera === 'Opal1000' ? 7 : 5);
    // CAMERA.yml has the children of a ClinkFeb. The lane files include it.
    const loads = files.map((file) => ({ file, at: basename(file) === `${camera}.yml` ? 'ClinkFeb[0]' : '' }));
    const results = await assertSameMemory(t, application, loads);
    const unexpected = results
      .flatMap(({ omitted = [] }) => omitted)
      .filter((path) => !/\.Uart|^InitAfterConfig$/.test(path));
    t.strictSame(unexpected, [], "only the camera's UART and InitAfterConfig are omitted");
  });
}

t.test('epix-quad', options, async (t) => {
  const application = await importRoot(t, 'epix-quad', 'ePixQuad:Top', { hwType: 'datadev' });
  // The files have keys that the application no longer defines, which Rogue only logs.
  const loads = listFiles('epix-quad', 'software/yml/**/*.yml').map((file) => ({ file, flags: ['--skip-unknown'] }));
  t.equal(loads.length, 16);
  await assertSameMemory(t, application, loads);
});

t.test('Simple-10GbE-RUDP-KCU105-Example', options, async (t) => {
  const repository = 'Simple-10GbE-RUDP-KCU105-Example';
  const { board } = await importRoot(t, repository, 'simple_10gbe_rudp_kcu105_example:Root');
  // Its only file names a root that the application does not have, so Rogue ignores all of it.
  const [file] = listFiles(repository, 'software/config/*.yml');
  t.match((await runScamp(['config', 'load', file, '--board', board, '--sim'])).stderr, /has no "MyRoot"/);
});

t.test('pgp-pcie-apps', options, (t) => importRoot(t, 'pgp-pcie-apps', 'pgp_pcie_apps:PgpRoot'));

t.test('warm-tdm', options, (t) =>
  importRoot(t, 'warm-tdm', `${join(import.meta.dirname, 'warm_tdm_root.py')}:create_root`),
);
