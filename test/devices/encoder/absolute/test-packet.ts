import { encodePacket } from '../../../../devices/encoder/absolute/packet.ts';

/** Its position is 50 urad. */
export const PACKET = {
  frameCount: 1,
  majorVersion: 2,
  value: 100,
  timing: 7,
  scale: 2,
  scaleDenominator: 4,
  error: 0,
  mode: 5,
};

export const createDatagram = (changes = {}) => encodePacket({ ...PACKET, ...changes });
