import t from 'tap';
import {
  decodeSearchReply,
  encodeSearchReply,
  encodeSearchRequest,
} from '../../../../tree/protocol/channel-access/search.ts';

t.test('a request has the id twice and the padded name', async (t) => {
  t.equal(encodeSearchRequest('T:X', 7).toString('hex'), '000600080005000d0000000700000007543a580000000000');
});

t.test('a reply has the minor version only over UDP', async (t) => {
  t.equal(encodeSearchReply({ p2: 7 }, 5064, 'tcp').toString('hex'), '0006000013c80000ffffffff00000007');
  t.equal(
    encodeSearchReply({ p2: 7 }, 5064, 'udp').toString('hex'),
    '0006000813c80000ffffffff00000007000d000000000000',
  );
});

t.test('a reply names another host, or none if the sender has the PV', async (t) => {
  t.strictSame(decodeSearchReply({ type: 5064, p1: 0x7f00_0002, p2: 7 }), { id: 7, host: '127.0.0.2', port: 5064 });
  t.strictSame(decodeSearchReply({ type: 5064, p1: 0xffff_ffff, p2: 7 }), { id: 7, host: undefined, port: 5064 });
});
