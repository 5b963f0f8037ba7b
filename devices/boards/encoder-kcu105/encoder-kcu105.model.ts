import type { EmulatedBoard } from '../../../tree/emulation/emulated-board.ts';
import { createInProcessSrpBus } from '../../../tree/emulation/srp-in-process.ts';
import { getLaneFault } from '../../../tree/transport/pcie/card-registers.ts';
import { SrpEndpoint } from '../../../tree/transport/srp/srp-endpoint.ts';
import { modelSfp } from '../../blocks/i2c/i2c.model.ts';
import { Pgp4Model } from '../../blocks/pgp4/pgp4.model.ts';
import { CounterModel } from '../../blocks/quadrature-counter/quadrature-counter.model.ts';
import { type Wiring, XpmLink } from '../../wiring/wiring.ts';
import { attachPipelineModel } from '../../wiring/pipeline-model.ts';
import {
  PGP4_STREAM,
  modelStreamChannel,
  modelStreamMonitor,
} from '../../blocks/stream-monitor/stream-monitor.model.ts';
import { SystemMonitorModel } from '../../blocks/system-monitor/system-monitor.model.ts';
import { ENCODER_EVENT_CHANNEL, SAMPLE_BYTES } from '../../timing/event-header.ts';
import { TIMING_CLOCK_HZ, type TimingReceiverModel } from '../../blocks/timing-receiver/timing-receiver.model.ts';
import type { TriggerBufferModel } from '../../blocks/trigger-buffer/trigger-buffer.model.ts';
import { modelVersion } from '../../blocks/version/version.model.ts';
import { ENCODER_FIRMWARE, ENCODER_PIPELINE } from './encoder-kcu105.ts';

export class EncoderModel {
  readonly board: EmulatedBoard;
  readonly srp: SrpEndpoint;
  readonly monitor: SystemMonitorModel;
  readonly pgp: Pgp4Model;
  readonly counter: CounterModel;
  readonly buffer: TriggerBufferModel;
  readonly timing: TimingReceiverModel;

  constructor(board: EmulatedBoard, wiring: Wiring) {
    const { clock, path, encoderEvents: events } = wiring;
    this.board = board;
    this.srp = new SrpEndpoint(board.registers);
    board.bus = createInProcessSrpBus(board, this.srp);
    board.getBlock().onPowerUp(() => this.srp.reset());
    wiring.encoderPgpSignal.onChange(() =>
      wiring.encoderPgpSignal.on ? board.status.regain() : board.status.lose(getLaneFault(0, 0)!),
    );

    modelVersion(board, board.getBlock('Core.AxiVersion'), {
      name: 'HighRateEncoderKcu105',
      version: ENCODER_FIRMWARE,
    });
    this.monitor = new SystemMonitorModel(board.getBlock('Core.AxiSysMonUltraScale'));
    const getFrameCount = (): number => {
      path.synchronize();
      return events.frames;
    };
    this.pgp = new Pgp4Model(board.getBlock('Core.Pgp4AxiL'), clock, wiring.encoderPgpSignal, {
      sent: getFrameCount,
      received: () => 0,
    });
    board.getBlock('Core.AxisMon').addWindow(0x1000, { acknowledgesAll: true });
    modelStreamMonitor(board.getBlock('Core.AxisMon'), PGP4_STREAM);
    modelStreamChannel(board.getBlock(`Core.AxisMon.TxVc[${ENCODER_EVENT_CHANNEL}]`), clock, events, path.synchronize);
    modelSfp(board.getBlock('Core.Sfp[0]'), () => wiring.encoderPgpSignal.on);
    modelSfp(board.getBlock('Core.Sfp[1]'), () => wiring.fibers.encoderTiming.on);

    this.counter = new CounterModel(board.getBlock('App.Fmc'), clock, wiring.head, path.synchronize);
    this.counter.clearErrors();
    const { buffer, timing } = attachPipelineModel(board, wiring, {
      pipeline: ENCODER_PIPELINE,
      sampler: this.counter,
      sampleBytes: SAMPLE_BYTES,
      events,
      xpmLink: XpmLink.encoder,
      timingFiber: wiring.fibers.encoderTiming,
    });
    this.buffer = buffer;
    this.timing = timing;
    const timingRx = board.getBlock(ENCODER_PIPELINE.timingRx);
    timingRx.onPowerUp(() => {
      for (const name of ['TxClkFreqRaw', 'RxClkFreqRaw']) timingRx.put(`GthRxAlignCheck[1].${name}`, TIMING_CLOCK_HZ);
    });
    for (const aligned of timingRx.getBlocks('GthRxAlignCheck')) aligned.addWindow(0x1000, { acknowledgesAll: true });
  }
}
