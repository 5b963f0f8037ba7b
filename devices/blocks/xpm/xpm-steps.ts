// XpmApp's registers that end a step after a count of accepts.
import { derived, device, numbered, uint } from '../../../tree/model/index.ts';
import { GROUP_COUNT } from '../../timing/partition-word.ts';
import { markUnavailable } from '../version/image-variants.ts';
import { listStoppedGroups, formatGroupResourceName } from './xpm-resources.ts';
import type { XpmVariant } from './xpm-variant.ts';

const TRANSIENT = { reset: 0, config: false } as const;
const AMBIGUOUS_DEVICE = 'AmbiguousStepEnd';
const AMBIGUOUS_REASON =
  'XPM firmware 3.13.4 was released with two layouts of stepEnd, so it cannot count a step. Use 3.14.1 or later.';

const getStepOffset = (group: number): number => 0x210 + 8 * group;
const describeStepEnd = (group: number): string => `The accept count of group ${group} that ends a step`;

/** Returns the path of a group's stepEnd field, relative to XpmApp. */
export const getStepEndPath = ({ stepEndLayout }: XpmVariant, group: number): string =>
  `${stepEndLayout === 'ambiguous' ? `${AMBIGUOUS_DEVICE}.` : ''}stepEnd${group}`;

function createStepEnds(variant: XpmVariant) {
  const fields = numbered('stepEnd', GROUP_COUNT, (g) => {
    const options = { ...TRANSIENT, resources: [formatGroupResourceName(g)] };
    return variant.stepEndLayout === 'wide'
      ? uint(getStepOffset(g), describeStepEnd(g), { ...options, bit: 24, bits: 40 })
      : uint(getStepOffset(g) + 4, describeStepEnd(g), options);
  });
  if (variant.stepEndLayout !== 'ambiguous') return fields;
  // Only a device can be marked unavailable; a derived value inherits the availability of its input.
  const aliases = numbered('stepEnd', GROUP_COUNT, (g) =>
    derived(describeStepEnd(g), [getStepEndPath(variant, g)], (count: number) => count, {
      type: 'uint',
      bits: 40,
      write: (count) => ({ [getStepEndPath(variant, g)]: count }),
    }),
  );
  const options = { hidden: true, ...markUnavailable(AMBIGUOUS_REASON) };
  return {
    ...aliases,
    [AMBIGUOUS_DEVICE]: device('stepEnd in the layout of tag v3.13.4', fields, options),
  } as unknown as typeof fields;
}

export const defineStepRegisters = (variant: XpmVariant) => ({
  ...numbered('stepGroup', GROUP_COUNT, (g) =>
    uint(getStepOffset(g), `Groups to disable when group ${g} reaches its stepEnd`, {
      ...TRANSIENT,
      bits: 8,
      resources: listStoppedGroups(g),
    }),
  ),
  ...createStepEnds(variant),
  ...numbered('seqMask', GROUP_COUNT, (g) =>
    uint(getStepOffset(g), `Sequencers that restart when group ${g} is enabled, and stop when it is disabled`, {
      bit: 16,
      bits: 8,
      reset: 0,
      resources: [formatGroupResourceName(g)],
    }),
  ),
});
