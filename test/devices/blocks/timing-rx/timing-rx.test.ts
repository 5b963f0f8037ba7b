import t from 'tap';
import { defineTimingRx } from '../../../../devices/blocks/timing-rx/timing-rx.ts';
import { defineTriggerManager } from '../../../../devices/blocks/trigger-buffer/trigger-buffer.ts';
import { open } from '../../../../tools/api/open.ts';
import { VirtualClock } from '../../../../tree/emulation/virtual-clock.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const LINK_UP = 'TimingFrameRx.RxLinkUp';
const STANDALONE = 'TimingPhyMonitor.UseMiniTpg';
const RX_ID = 'TriggerEventManager.XpmMessageAligner.RxId';
const definition = defineTimingRx({ aligners: {}, triggers: defineTriggerManager(1), resetsUserLogic: false });

const checkHealth = (overrides = {}) =>
  evaluateCheck(definition, 'XpmPort', { [LINK_UP]: 1, [STANDALONE]: false, [RX_ID]: 0, ...overrides });

t.test('an RxId of 0 is an error', async (t) => {
  const { severity, message } = checkHealth();
  t.equal(severity, 'error');
  t.match(message, /RxId identifies no port/);
});

t.test('port 15 is valid', async (t) => {
  t.equal(checkHealth({ [RX_ID]: 0xff00_000f }).severity, 'ok');
});

t.test('port 16 is an error', async (t) => {
  t.equal(checkHealth({ [RX_ID]: 0xff00_0010 }).severity, 'error');
});

t.test('RxId is ignored in standalone mode', async (t) => {
  t.equal(checkHealth({ [STANDALONE]: true }).severity, 'ok');
});

t.test('RxId is ignored while the link is down', async (t) => {
  t.equal(checkHealth({ [LINK_UP]: 0 }).severity, 'ok');
});

async function openTimingRx(t) {
  const root = await open({ board: 'encoder-kcu105', sim: true, clock: new VirtualClock() });
  t.teardown(() => root.close());
  return root.App.TimingRx;
}

t.test('ConfigureXpmMini selects the internal generator at 10 Hz, with triggers disabled', async (t) => {
  const block = await openTimingRx(t);
  const { XpmMini } = block.XpmMiniWrapper;
  await XpmMini.Config_L0Select_Enabled.set(true);
  await block.ConfigureXpmMini.exec();
  t.equal(await block.TimingPhyMonitor.UseMiniTpg.get(), true);
  t.equal(await XpmMini.HwEnable.get(), true);
  t.equal(await XpmMini.Config_L0Select_RateSel.get(), '10 Hz');
  t.equal(await XpmMini.Config_L0Select_Enabled.get(), false);
});

t.test('ConfigLclsTimingV2 selects the fiber and the LCLS-II clock, and releases the PLL reset', async (t) => {
  const block = await openTimingRx(t);
  await block.ConfigureTpgMiniStream.exec();
  t.equal(await block.TimingFrameRx.ClkSel.get(), 'LCLS-I Clock');
  await block.ConfigLclsTimingV2.exec();
  t.equal(await block.TimingPhyMonitor.UseMiniTpg.get(), false);
  t.equal(await block.TimingFrameRx.ClkSel.get(), 'LCLS-II Clock');
  t.equal(await block.TimingFrameRx.RxPllReset.get(), 0);
});

for (const resetsUserLogic of [false, true]) {
  t.test(
    `with resetsUserLogic ${resetsUserLogic}, bring-up ${resetsUserLogic ? 'fires' : 'omits'} RxUserRst`,
    async (t) => {
      const commands: string[] = [];
      const context = {
        set() {},
        exec: (path: string) => commands.push(path),
        sleep: async () => {},
        clock: { scaleMargin: Number },
      };
      await defineTimingRx({
        aligners: {},
        triggers: defineTriggerManager(1),
        resetsUserLogic,
      }).nodes.ConfigLclsTimingV2.run(context);
      t.equal(commands.includes('TimingPhyMonitor.RxUserRst'), resetsUserLogic);
    },
  );
}
