import t from 'tap';
import { selectSettingsFile } from '../../../tools/service/server-identity.ts';

const getPath = (link, emulated) => selectSettingsFile({ listen: '127.0.0.1:1' }, [{ link, emulated }]).path;

t.test('emulated and real boards have separate files', async (t) => {
  t.not(getPath('tcp://127.0.0.1:2', true), getPath('tcp://127.0.0.1:2', false));
});

t.test('SCAMP_STATE_DIRECTORY takes precedence over the first entry of STATE_DIRECTORY', async (t) => {
  Object.assign(process.env, { SCAMP_STATE_DIRECTORY: '', STATE_DIRECTORY: '/first:/second' });
  t.match(getPath('sim:', true), /^\/first\/settings-/);
  process.env.SCAMP_STATE_DIRECTORY = '/explicit';
  t.match(getPath('sim:', true), /^\/explicit\/settings-/);
});
