import { type Members, HARMLESS, RO, command, derived, device, posted, text, uint } from '../../../tree/model/index.ts';
import { type BuildStamp, parseBuildStamp } from './build-stamp.ts';

const SECONDS_PER_DAY = 86_400;

function formatUpTime(seconds: number): string {
  if (seconds === 0xffff_ffff) return 'Invalid';
  const days = Math.floor(seconds / SECONDS_PER_DAY);
  const time = new Date(1000 * seconds).toISOString().slice(11, 19).replace(/^0/, '');
  return days === 0 ? time : `${days} day${days === 1 ? '' : 's'}, ${time}`;
}

/** Defines a seconds counter UpTimeCnt, and the formatted duration UpTime. */
export const defineUpTime = (offset: number, since: string) => ({
  UpTimeCnt: uint(offset, `Seconds since ${since}`, { ...RO, units: 'seconds', hidden: true }),
  UpTime: derived(`Time since ${since}`, ['UpTimeCnt'], formatUpTime, { type: 'string' }),
});

const defineStampField = (part: keyof BuildStamp, description: string) =>
  derived(description, ['BuildStamp'], (stamp: string) => parseBuildStamp(stamp)?.[part] ?? '', { type: 'string' });

const formatShortHash = (hash: bigint): string =>
  hash === 0n ? 'dirty (uncommitted code)' : (hash >> 132n).toString(16).padStart(7, '0');

const REBOOTS = 'This reboots the FPGA, which loses every setting.';
const RESETS_CARD = 'This resets the card, and stops all of its links and streams.';

/** surf's AxiVersion. On a PCIe card, its reload and reset registers stay out of configuration files. */
export const defineAxiVersion = <N extends Members>(on: 'board' | 'card', extraNodes: N) => {
  const control = { hidden: true, config: on === 'board' };
  const confirmReset = on === 'card' ? RESETS_CARD : undefined;
  return device(
    'Firmware identity and reload control',
    {
      FpgaVersion: uint(0x000, 'Version of the firmware', { ...RO, format: '08x' }),
      ScratchPad: uint(0x004, 'Scratch register for bus tests', { ...HARMLESS, format: '08x', reset: 0, safe: true }),
      ...defineUpTime(0x008, 'the last reset'),
      FpgaReloadHalt: uint(0x100, 'Prevents an automatic FPGA reload', { ...control, bit: 0, reset: 0 }),
      FpgaReload: posted(0x104, 'Reboots the FPGA from its flash', { hidden: true, confirm: REBOOTS }),
      FpgaReloadAddress: uint(0x108, 'Flash address of a reload', control),
      FpgaReloadAtAddress: command(
        'Reboots the FPGA from another address in its flash',
        async ({ set, exec }, address: number) => {
          await set('FpgaReloadAddress', address);
          await exec('FpgaReload');
        },
        {
          hidden: true,
          confirm: REBOOTS,
          argument: { type: 'uint', bits: 32, description: 'an address in the flash' },
        },
      ),
      UserReset: uint(0x10c, 'Holds a PCIe card in reset. Not connected on the encoder', {
        ...control,
        bit: 0,
        effect: 'level',
        reset: 0,
        confirm: confirmReset,
      }),
      UserRst: command('Pulses UserReset', ({ set }) => set('UserReset', 1).finally(() => set('UserReset', 0)), {
        confirm: confirmReset,
      }),
      FdSerial: uint(0x300, "The board's serial number, if it has a serial number chip", {
        ...RO,
        bits: 64,
        hidden: true,
      }),
      DeviceId: uint(0x500, 'Design-defined device ID', RO),
      GitHash: uint(0x600, 'The commit that the image was built from', { ...RO, bits: 160, hidden: true }),
      GitHashShort: derived('The first seven hex digits of GitHash', ['GitHash'], formatShortHash, { type: 'string' }),
      DeviceDna: uint(0x700, 'Unique ID of the FPGA', { ...RO, bits: 128 }),
      BuildStamp: text(0x800, 'Image name, build tools, host, date and user', { ...RO, bits: 2048, hidden: true }),
      ImageName: defineStampField('ImageName', 'Name of the firmware image'),
      BuildEnv: defineStampField('BuildEnv', 'Build tools'),
      BuildServer: defineStampField('BuildServer', 'Build host'),
      BuildDate: defineStampField('BuildDate', 'Build date'),
      Builder: defineStampField('Builder', 'Build user'),
      PrintStatus: command(
        'Returns every value of this block, as text',
        async ({ device: block }) =>
          (await block.readAll())
            .map(({ node, display, error }) => `${node.name}: ${error?.reason ?? display}`)
            .join('\n'),
        { hidden: true },
      ),
      ...extraNodes,
    },
    {
      role: 'axi-version',
      // oxlint-disable-next-line no-restricted-imports -- Only the emulator loads the model.
      loadStandaloneModel: async () => (await import('./version.model.ts')).modelStandaloneVersion,
    },
  );
};
