// Derives a detector's FCOM id from its name, TYPE:AREA:UNIT[:ATTRIBUTE].
import { createId } from '../../tree/protocol/fcom.ts';

const DETECTOR_TYPES = ['BPMS', 'BLEN', 'TCAV'];
const AREAS =
  'IN20 LI21 LI22 LI23 LI24 LI25 LI26 LI27 LI28 LI29 LI30 BSYH CLTH LTUH UNDH DMPH FEE1 FEEH BSYS CLTS LTUS UNDS DMPS FEES NEH1 FEH1 FB01 FB02 FB03 FB04 FB05'.split(
    ' ',
  );
const FIRST_AREA = 8;
/** The code of an unknown area in upstream's mapping. The ids of devices in unknown areas can collide. */
const UNKNOWN_AREA = 1;
const FIRST_SIGNAL = 8;
const NAME_ALIASES = {
  'BPMS:LTU1:910': 'BPMS:UND1:10',
  'BPMS:LTU1:960': 'BPMS:UND1:60',
  'BPMS:BSY0:1': 'BPMS:LI30:901',
};
const SETPOINTS = /:(BCTRL|((L0A|L0B|TC0|L1S|L1X|KLY|TC3)_)?[PA]DES)$/;

/** Returns undefined for an actuator or a name outside the scheme, which requires an explicit id. */
export function fcomIdOf(name: string): number | undefined {
  const alias = Object.entries(NAME_ALIASES).find(([prefix]) => name.startsWith(prefix))?.[1];
  const [type, area, unit] = (alias ?? name).split(':');
  const signal = Number(unit) + FIRST_SIGNAL;
  if (
    !DETECTOR_TYPES.includes(type) ||
    !/^\d+$/.test(unit) ||
    signal === FIRST_SIGNAL ||
    signal > 0xffff ||
    SETPOINTS.test(name)
  )
    return undefined;
  const areaCode = AREAS.includes(area) ? FIRST_AREA + AREAS.indexOf(area) : UNKNOWN_AREA;
  return createId(((DETECTOR_TYPES.indexOf(type) + 1) << 6) | areaCode, signal);
}
