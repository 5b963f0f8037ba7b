// `scamp/blocks`: the maps of the built-in firmware blocks.
import { defineTimingRx } from '../../devices/blocks/timing-rx/timing-rx.ts';
import { defineTriggerManager } from '../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { defineAxiVersion } from '../../devices/blocks/version/version.ts';

export { dmaBuffer } from '../../devices/blocks/dma-buffer/dma-buffer.ts';
export { defineEventBuilder } from '../../devices/blocks/event-builder/event-builder.ts';
export { qsfp, sfp } from '../../devices/blocks/i2c/transceivers.ts';
export { definePcieCore } from '../../devices/blocks/pcie-core/pcie-core.ts';
export { definePgp4 } from '../../devices/blocks/pgp4/pgp4.ts';
export { quadratureCounter } from '../../devices/blocks/quadrature-counter/quadrature-counter.ts';
export { defineStreamChannels, defineStreamMonitor } from '../../devices/blocks/stream-monitor/stream-monitor.ts';
export { systemMonitor } from '../../devices/blocks/system-monitor/system-monitor.ts';
export { defineTimingReceiver } from '../../devices/blocks/timing-receiver/timing-receiver.ts';
export { defineTimingRx } from '../../devices/blocks/timing-rx/timing-rx.ts';
export { triggerBuffer, defineTriggerManager } from '../../devices/blocks/trigger-buffer/trigger-buffer.ts';

/** surf's AxiVersion. */
export const axiVersion = defineAxiVersion('board', {});

/** lcls2-pgp-fw-lib's TimingRx, with one trigger buffer and without the transceivers' alignment checks. */
export const timingRx = defineTimingRx({ aligners: {}, triggers: defineTriggerManager(1), resetsUserLogic: true });
