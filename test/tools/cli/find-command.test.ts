import { Command } from 'commander';
import t from 'tap';
import { moveCommandFirst } from '../../../tools/cli/find-command.ts';

const withOptions = (command) => command.option('--trace <file>').option('-y, --yes');
const COMMANDS = {
  get: withOptions(new Command()),
  status: withOptions(new Command()),
  dump: new Command(),
  config: new Command().addCommand(withOptions(new Command('load'))),
};

for (const [input, expected] of Object.entries({
  'get status': 'get status',
  '--trace status get A': 'get A --trace status',
  '--trace dump get status': 'get status --trace dump',
  '--trace=file status': 'status --trace=file',
  '-y get status': 'get status -y',
  '--trace get config load f': 'config load f --trace get',
  '--unknown get A': 'get A --unknown',
  '--help': '--help',
})) {
  t.test(`scamp ${input} is scamp ${expected}`, async (t) => {
    t.equal((await moveCommandFirst(input.split(' '), (name) => COMMANDS[name])).join(' '), expected);
  });
}
