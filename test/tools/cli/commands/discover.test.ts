import t from 'tap';
import { runCommand, runJsonCommand } from '../../../support/in-process-cli.ts';
import { createTemporaryDirectory } from '../../../support/programs.ts';

const listCards = async (directory) =>
  (await runJsonCommand(`discover --devices ${directory}`)).filter(({ kind }) => kind === 'card');

t.test('a directory with no datadev file has no card', async (t) => {
  const file = createTemporaryDirectory(t);
  file('other', '');
  t.strictSame(await listCards(file()), []);
});

t.test('a file that is not a card is listed with its link and the reason', async (t) => {
  const file = createTemporaryDirectory(t);
  const link = `pcie:${file('datadev_0', '')}`;
  const cards = await listCards(file());
  t.strictSame(
    cards.map((card) => Object.keys(card)),
    [['kind', 'link', 'what']],
  );
  t.equal(cards[0].link, link);
  t.notMatch(cards[0].what, /0x00000000/);
  t.match((await runCommand(`discover --devices ${file()}`)).stdout, new RegExp(`^card +--link '${link}' +\\S`));
});
