import t from 'tap';
import { xpm } from '../../../../devices/boards/xpm/xpm.ts';
import { evaluateCheck } from '../../../support/health-checks.ts';

const card = xpm.map.nodes.XPM;

t.test('timing logic in reset is an error', async (t) => {
  const getSeverity = (isRunning: number) =>
    evaluateCheck(card, 'XpmStarted', { 'DevReset.clearTimingPhyReset': isRunning }).severity;
  t.strictSame([0, 1].map(getSeverity), ['error', 'ok']);
});

for (const [isEnabled, isUp, severity] of [
  [1, 0, 'error'],
  [1, 1, 'ok'],
  [0, 0, 'ok'],
]) {
  t.test(`upstream timing is ${severity} with usRxEnable ${isEnabled} and RxLinkUp ${isUp}`, async (t) => {
    t.equal(
      evaluateCheck(card, 'UpstreamTiming', { 'XpmApp.usRxEnable': isEnabled, 'UsTiming.RxLinkUp': isUp }).severity,
      severity,
    );
  });
}

t.test('I2cMux is writable on a KCU1500 only', async (t) => {
  const getAccess = (name: string) =>
    xpm.createImageMap({ name, version: 0 }).nodes.XPM.nodes.AxiPcieCore.nodes.I2cMux.access;
  t.strictSame(['xpmGenKcu1500', 'xpmGenC1100'].map(getAccess), ['rw', 'ro']);
});
