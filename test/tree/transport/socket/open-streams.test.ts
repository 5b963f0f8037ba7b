import t from 'tap';
import { OpenStreams } from '../../../../tree/transport/socket/open-streams.ts';

const openStream = async (onClose) => ({ close: async () => onClose() });
const failToOpen = () => Promise.reject(new Error('No route.'));

t.test('an open stream cannot be opened again', async (t) => {
  const streams = new OpenStreams();
  await streams.open('Channel 1', openStream);
  await t.rejects(streams.open('Channel 1', openStream), /already in use/);
});

t.test('a stream whose open failed can be opened again', async (t) => {
  const streams = new OpenStreams();
  await t.rejects(streams.open('Channel 1', failToOpen), /No route/);
  await t.resolves(streams.open('Channel 1', openStream));
});

t.test('the link closes although an open is failing', async (t) => {
  const streams = new OpenStreams();
  streams.open('Channel 1', failToOpen).catch(() => {});
  await t.resolves(streams.close());
});

t.test('a closed link opens no stream', async (t) => {
  const streams = new OpenStreams();
  await streams.close();
  await t.rejects(streams.open('Channel 1', openStream), { kind: 'link-lost' });
});

t.test('closing a stream again does not release its reopened channel', async (t) => {
  const streams = new OpenStreams();
  const first = await streams.open('Channel 1', openStream);
  await first.close();
  await streams.open('Channel 1', openStream);
  await first.close();
  await t.rejects(streams.open('Channel 1', openStream), /already in use/);
});
