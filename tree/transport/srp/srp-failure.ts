import { BusError, FirmwareTimeoutError, type ScampError } from '../../base/errors.ts';
import { formatHexWord, formatList } from '../../base/text.ts';
import { Footer, HEADER_BYTES, Opcode, getFooter, readWord } from '../../protocol/srp.ts';
import { createAxiError } from '../axi-error.ts';
import type { SrpHints } from './srp-hints.ts';

const TIMED_OUT = Footer.timeout | Footer.locked;

const FOOTER_ERRORS: readonly (readonly [number, string])[] = [
  [Footer.unalignedSize, 'the size is not a multiple of 4'],
  [Footer.unalignedAddress, 'the address is not a multiple of 4'],
  [Footer.wideAddress, 'the address is above 32 bits'],
  [Footer.endError, 'the frame has an end-of-frame error'],
  [Footer.framing, 'the frame length does not match the header'],
  [Footer.version, 'the firmware implements another version of SRP'],
  [Footer.tooLarge, 'the size exceeds the limit'],
];

/**
 * Decodes a reply's non-zero footer. The last word of a truncated reply is data, so this returns undefined
 * for a word that is not a valid footer.
 */
export function decodeFailure(reply: Uint8Array, hints: SrpHints): ScampError | undefined {
  const footer = getFooter(reply);
  const dataWords = (reply.length - HEADER_BYTES - 4) / 4;
  if (!Number.isInteger(dataWords)) return undefined;
  if (footer === TIMED_OUT || footer === Footer.timeout) {
    return new FirmwareTimeoutError(
      'A register access timed out in the firmware, in this request or a previous one. The timeout is latched: every access fails until ' +
        `the firmware is reset. ${hints.firmwareReset}`,
    );
  }
  if (footer === Footer.slaveError || footer === Footer.decodeError) {
    // A write reply includes the word that failed; a read reply ends before that word.
    const completedWordCount = (reply[1] & 3) === Opcode.write ? dataWords - 1 : dataWords;
    return createAxiError(footer, completedWordCount > 0 ? readWord(reply, 8) + 4 * completedWordCount : undefined);
  }
  const footerErrors = FOOTER_ERRORS.filter(([bit]) => footer & bit);
  const knownBits = footerErrors.reduce((bits, [bit]) => bits | bit, 0);
  const midTransferBits = Footer.endError | Footer.framing;
  if (footer !== knownBits || (dataWords > 0 && footer & ~midTransferBits)) return undefined;
  const reasons = footerErrors.map(([, text]) => text);
  return new BusError(
    `The firmware rejected the request: ${formatList(reasons, 'and')} (footer ${formatHexWord(footer)}).`,
  );
}
