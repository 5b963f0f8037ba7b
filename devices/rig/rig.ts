import type { PlcModel } from '../encoder/absolute/plc.model.ts';
import type { EncoderModel } from '../boards/encoder-kcu105/encoder-kcu105.model.ts';
import type { CardModel } from '../boards/kcu1500-pgp4/kcu1500-pgp4.model.ts';
import type { TdetModel } from '../boards/kcu1500-tdet/kcu1500-tdet.model.ts';
import type { XpmModel } from '../boards/xpm/xpm.model.ts';
import { Wiring } from '../wiring/wiring.ts';

/** The wiring with the model of each board, for fault injection and stimuli. */
export class EmulatedRig extends Wiring {
  declare xpm: XpmModel | undefined;
  declare card: CardModel | undefined;
  encoder: EncoderModel | undefined;
  tdet: TdetModel | undefined;
  plc: PlcModel | undefined;
}
