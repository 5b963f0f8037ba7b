import t from 'tap';
import { fcomIdOf } from '../../devices/feedback/fcom-names.ts';
import { checkId, decodeMessage } from '../../tree/protocol/fcom.ts';
import { encodeMessage } from '../support/fcom.ts';
import { needsReference, readJson, getReferencePath } from '../support/paths.ts';

t.test("the real encoder's datagrams encode and decode exactly", needsReference, async (t) => {
  const { messages, pvNameToId } = readJson(getReferencePath('accelerator/fcom-vectors.json'));
  const plain = ({ gid: _gid, sid: _sid, ...blob }) => ({ ...blob, id: Number(blob.id), status: Number(blob.status) });
  for (const { name, blobs, hex } of messages) {
    t.equal(Buffer.from(encodeMessage(blobs.map(plain))).toString('hex'), hex, name);
    t.strictSame(decodeMessage(Buffer.from(hex, 'hex')).blobs, blobs.map(plain), name);
  }
  for (const { pv, id } of pvNameToId) t.equal(fcomIdOf(pv) ?? 0, Number(id), pv);
  // The real encoder refuses group 7, signal 7, and another major version.
  for (const id of [0x1007_0008, 0x1008_0007, 0x0008_0008]) t.throws(() => checkId(id), /An FCOM id must be/);
});
