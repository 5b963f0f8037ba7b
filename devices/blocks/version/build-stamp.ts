export interface BuildStamp {
  readonly ImageName: string;
  readonly BuildEnv: string;
  readonly BuildServer: string;
  readonly BuildDate: string;
  readonly Builder: string;
}

/** The build server name in an emulated board's build stamp, by which remote clients detect emulation. */
export const EMULATOR = 'scamp-emulator';

const FORM = /^(?<ImageName>.+?): (?<BuildEnv>.+?), (?<BuildServer>.+?), Built (?<BuildDate>.+?) by (?<Builder>.+)$/s;

export function parseBuildStamp(stamp: string): BuildStamp | undefined {
  return FORM.exec(stamp.trim())?.groups as BuildStamp | undefined;
}

export function formatEmulatedBuildStamp(imageName: string): string {
  return `${imageName}: EMULATED, ${EMULATOR}, Built from its map by scamp`;
}
