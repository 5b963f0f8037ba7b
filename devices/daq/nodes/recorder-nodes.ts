import type { RigRecorder } from '../../../tree/config/rig.ts';
import { device, local } from '../../../tree/model/index.ts';
import { createEnumLabels } from '../../../tree/model/value.ts';
import type { DaqLoader } from '../detector.ts';
import { TEXT, createNodeFactory } from './node-factory.ts';

export function createRecorderDevice(defaults: RigRecorder, loadDaq: DaqLoader) {
  const { defineStatus, defineCommand } = createNodeFactory(loadDaq);
  return device(
    'Writes runs to files',
    {
      Folder: local('Output directory. Empty disables recording', defaults.outputDirectory ?? '', { isFilePath: true }),
      Experiment: local('Experiment name, the prefix of each file name', defaults.experiment ?? 'scamp'),
      NextRun: local("The next run's number; 0 selects the highest in the output directory plus 1", 0, {
        type: 'uint',
        max: 2 ** 32 - 1,
        hidden: true,
      }),
      Format: local('File format: XTC2, raw frames in the Rogue .dat format, or both', defaults.format ?? 'xtc2', {
        enum: createEnumLabels(['xtc2', 'dat', 'both']),
        hidden: true,
      }),
      ChunkBytes: local('Size at which a new chunk begins', defaults.chunkBytes ?? 500 * 2 ** 30, {
        type: 'uint',
        min: 1 << 16,
        hidden: true,
      }),
      Exposures: local(
        'Also write a CSV file of the shot count in each exposure of the slow group',
        defaults.exposures ?? false,
        {
          hidden: true,
        },
      ),
      Events: local('Event limit of Record; 0 is no limit', 0, { type: 'uint', max: 2 ** 39 }),
      Seconds: local('Duration limit of Record; 0 is no limit', 0, { min: 0, units: 's' }),
      Recording: defineStatus('True while output files are open', { type: 'bool' }, (daq) => daq.recorder.isOpen),
      Run: defineStatus('Number of the current or most recent run', { type: 'uint' }, (daq) => daq.recorder.runNumber),
      Summary: defineStatus('Summary of the last recording, as JSON', { ...TEXT, hidden: true }, (daq) =>
        JSON.stringify(daq.recorder.getSummary() ?? null),
      ),
      Record: defineCommand(
        'Configures, and records one run',
        async (daq, context) => void (await daq.recorder.recordRun(context)),
      ),
    },
    { role: 'recorder', config: false },
  );
}
