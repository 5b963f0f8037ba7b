import { UnavailableError } from '../base/errors.ts';

/** Imports an optional native package on demand, so that an installation failure does not affect other link types. */
export async function importNativePackage<T>(name: string, load: () => Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    const cause = (error as Error).message.split('\n')[0];
    throw new UnavailableError(
      `This link requires the ${name} package, which failed to load (${cause}). Run npm install again.`,
    );
  }
}
