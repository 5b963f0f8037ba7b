// Acquires 1000 events at gain x4, and prints their mean charge.
import { open, readEvents } from 'scamp';

const root = await open({ rig: `${import.meta.dirname}/rig.yml` });
try {
  let totalCharge = 0;
  let eventCount = 0;
  await readEvents(root, 'Diode', {
    events(batch) {
      const charge = batch.getColumn('charge', 'UINT32');
      for (let row = 0; row < batch.count; row++) totalCharge += charge[row];
      eventCount += batch.count;
    },
  });
  await root.node('Diode.Digitizer.Gain').set('x4');
  await root.node('RunControl.Step').exec(1000);
  await root.node('RunControl.Stop').exec();
  console.log(`${eventCount} events, mean charge ${Math.round(totalCharge / eventCount)}`);
} finally {
  await root.close();
}
