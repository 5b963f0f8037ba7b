import { AxiResponse, BusError } from '../base/errors.ts';
import { formatHexWord } from '../base/text.ts';

/** Creates the error for a non-zero `axiResponse`. `address` is defined if a word after the first one failed. */
export function createAxiError(axiResponse: number, address: number | undefined): BusError {
  const location = address === undefined ? '' : ` at ${formatHexWord(address)}`;
  const name = axiResponse === AxiResponse.SLVERR ? 'SLVERR' : `response ${axiResponse}`;
  return new BusError(
    axiResponse === AxiResponse.DECERR
      ? `The firmware has no such register${location} (DECERR). Check that the board runs the image that this map describes.`
      : `The firmware's block rejected the access${location} (${name}). Check that this image includes the block, and that the block is out of reset.`,
    { axiResponse },
  );
}

/** Returns the AXI response that an emulated firmware sends for a BusError. The default is DECERR. */
export const getAxiResponse = ({ axiResponse }: BusError): number => axiResponse ?? AxiResponse.DECERR;
