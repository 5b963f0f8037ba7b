// The PCIe link over the mock driver, which runs in this process and costs a round trip for each system call.
import assert from 'node:assert/strict';
import { BLANK_CARD, createNumberedFrames, echoAddress, startClient } from '../support/datadev/client.ts';
import { PSDAQ_SETTINGS, startDatadev } from '../support/datadev/mock-driver.ts';
import { measureBestTime, measureSeconds } from './measure.ts';

const EVENT_BYTES = 64;
const DISTINCT_EVENT_COUNT = 8000;

async function runWithClient(settings, operation) {
  await using cleanup = new AsyncDisposableStack();
  const driver = await startDatadev({ card: BLANK_CARD, destinations: { 0: echoAddress }, ...settings });
  cleanup.defer(() => driver.close());
  const client = startClient(driver);
  cleanup.defer(() => client.kill());
  await client.call('openLink', 'pcie:/dev/datadev_0', 'srp');
  return await operation(client, driver);
}

async function measureReadRate(client) {
  const addresses = Array.from({ length: 3000 }, (_, index) => 4 * index);
  const checkReads = async () => assert.deepEqual(await client.call('readWords', addresses), addresses);
  return addresses.length / (await measureBestTime(3, checkReads));
}

async function measureStream(client, driver, eventCount) {
  const opening = await client.call('measureBlocking', 'openStream', 1);
  driver.deliverRepeatedly(1, createNumberedFrames(DISTINCT_EVENT_COUNT, EVENT_BYTES), eventCount);
  const startCpuSeconds = await client.call('getCpuSeconds');
  const receiveSeconds = await measureSeconds(async () =>
    assert.equal(await client.call('checkSequence', eventCount, DISTINCT_EVENT_COUNT), eventCount),
  );
  const cpuSeconds = (await client.call('getCpuSeconds')) - startCpuSeconds;
  const closing = await client.call('measureBlocking', 'closeLink');
  return { eventRate: eventCount / receiveSeconds, cpuRate: eventCount / cpuSeconds, opening, closing };
}

export async function measurePcie(eventCount) {
  const manyRate = await runWithClient({}, measureReadRate);
  const fourRate = await runWithClient({ transmitCount: 4 }, measureReadRate);
  const measureSettings = (settings) =>
    runWithClient(settings, (client, driver) => measureStream(client, driver, eventCount));
  const tdet = await measureSettings(PSDAQ_SETTINGS.tdet);
  const kcu = await measureSettings(PSDAQ_SETTINGS.kcu);
  return {
    srp_per_s: manyRate,
    srp_four_percent: (100 * fourRate) / manyRate,
    tdet_per_s: tdet.eventRate,
    kcu_per_s: kcu.eventRate,
    tdet_cpu_per_s: tdet.cpuRate,
    kcu_cpu_per_s: kcu.cpuRate,
    open_s: tdet.opening.durationMs / 1000,
    open_blocked_ms: tdet.opening.maxGapMs,
    close_blocked_ms: tdet.closing.maxGapMs,
  };
}
