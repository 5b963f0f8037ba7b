import { findAvailableNodes } from '../../devices/daq/diagnostics/blocks.ts';
import type { Node } from '../../tree/model/index.ts';
import { BLANK_ROW, type Row, type Screen, createHeading, createTableRow, createTextRow } from '../core/rows.ts';
import type { Session } from '../core/session.ts';
import { padToWidth } from '../widgets/text.ts';

/** Maximum label width at which eight lane columns fit legibly in an 80-column terminal. */
const LABEL_WIDTH = 16;
const MAX_CELL_WIDTH = 14;
const PATHS_BY_LABEL = {
  'Local ready': 'RxStatus.LinkReady',
  'Remote ready': 'RxStatus.RemRxLinkReady',
  'Frames received': 'RxStatus.FrameCnt',
  'Frames sent': 'TxStatus.FrameCnt',
  'Link-down count': 'RxStatus.LinkDownCnt',
  'Link errors': 'RxStatus.LinkErrorCnt',
  'Cell errors': 'RxStatus.CellErrorCnt',
  'Frame errors': 'RxStatus.FrameErrorCnt',
  'Pauses, VC 1': 'TxStatus.LocPauseCnt[1]',
  'Overflows, VC 1': 'TxStatus.LocOverflowCnt[1]',
  Loopback: 'Ctrl.Loopback',
};

const findEventRate = (parent: Node, lane: number): Node | undefined =>
  findAvailableNodes(parent, [
    `PgpRxAxisMon[${lane}].Ch[1].FrameRate`,
    `PgpRxVcMon[${lane}].Ch[1].FrameRate`,
    'AxisMon.TxVc[1].FrameRate',
  ])[0];

/** Creates the lanes screen: one table per board, with one column per PGP link. */
export function createLanesScreen({ live, blocks }: Session): Screen {
  // Reversed, so that a card precedes the encoder: its lanes are readable while a DAQ holds the encoder's link.
  const linksByParent = [...Map.groupBy(blocks.getDevices('pgp-link'), (link) => link.parent ?? link)].toReversed();
  const createLinkTable = (parent: Node, links: readonly Node[], width: number): Row[] => {
    const cellWidth = Math.min(MAX_CELL_WIDTH, Math.floor((width - LABEL_WIDTH) / links.length));
    const widths = [LABEL_WIDTH, ...links.map(() => cellWidth)];
    const titles = links.map((link) => padToWidth(link.name.replace('PgpMon', 'Lane'), cellWidth, 'right'));
    return [
      createHeading(parent.path || parent.name),
      createTextRow([' '.repeat(LABEL_WIDTH) + titles.join(''), 'dim']),
      ...Object.entries(PATHS_BY_LABEL).map(([label, path]) =>
        createTableRow(
          live,
          label,
          links.map((link) => findAvailableNodes(link, [path])[0]),
          widths,
        ),
      ),
      createTableRow(
        live,
        'Event rate',
        links.map((_, lane) => findEventRate(parent, lane)),
        widths,
      ),
      BLANK_ROW,
    ];
  };
  return {
    title: 'Lanes',
    getRows: (width) => linksByParent.flatMap(([parent, links]) => createLinkTable(parent, links, width)),
  };
}
