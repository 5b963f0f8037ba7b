// The emulator's model of the digitizer. DetectorModel models the stock blocks and the event stream.
import { DetectorModel, type EmulatedBoard, type RegisterField, type Wiring } from 'scamp/emulation';

const PULSE_SHAPE = [50, 400, 200, 100];
const ADC_FULL_SCALE = 4095;

export class PhotodiodeModel extends DetectorModel {
  private readonly gain: RegisterField;
  private lastCharge = 0;

  constructor(board: EmulatedBoard, wiring: Wiring) {
    super(board, wiring);
    const digitizer = board.getBlock('Digitizer');
    this.gain = digitizer.getField('Gain');
    digitizer.setValueProvider('LastCharge', () => this.lastCharge);
    digitizer.onPowerUp(() => (this.lastCharge = 0));
  }

  protected override writeSample(sample: DataView, timeNs: number): void {
    // The intensity has a 2% ripple at 60 Hz.
    const scale = 4 ** this.gain.get() * (1 + 0.02 * Math.sin((2 * Math.PI * 60 * timeNs) / 1e9));
    this.lastCharge = 0;
    for (let index = 0; index < PULSE_SHAPE.length; index++) {
      const counts = Math.min(Math.round(scale * PULSE_SHAPE[index]), ADC_FULL_SCALE);
      sample.setUint16(4 + 2 * index, counts, true);
      if (counts === ADC_FULL_SCALE) sample.setUint8(12, 1);
      this.lastCharge += counts;
    }
    sample.setUint32(0, this.lastCharge, true);
  }
}
