import t from 'tap';
import { UnavailableError } from '../../../../tree/base/errors.ts';
import { SharedStream } from '../../../../tree/transport/socket/shared-stream.ts';

t.test('the stream is opened once, and closed after its last receiver is removed', async (t) => {
  const events: string[] = [];
  let emitBatch;
  const openStream = async (channel, lane) => {
    events.push(`open ${channel} ${lane}`);
    return { receive: (receiver) => (emitBatch = receiver), close: async () => events.push('close') };
  };
  const shared = new SharedStream({ openStream }, { channel: 1, lane: 2 }, {});
  const receivers = ['A', 'B'].map((name) => () => void events.push(name));
  for (const receiver of receivers) shared.addReceiver(receiver);
  for (const receiver of receivers) {
    await shared.idle;
    await emitBatch({});
    shared.removeReceiver(receiver);
  }
  await shared.idle;
  t.strictSame(events, ['open 1 2', 'A', 'B', 'B', 'close']);
});

t.test('a failure to open is reported as a notice', async (t) => {
  const notices: string[] = [];
  const board = { openStream: () => Promise.reject(new UnavailableError('busy')) };
  const shared = new SharedStream(board, { channel: 1 }, { onNotice: (text) => notices.push(text) });
  shared.addReceiver(() => {});
  await shared.idle;
  t.strictSame(notices, ['Channel 1: busy']);
});
