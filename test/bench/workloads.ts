/**
 * Workload NAME calls `measureName(size)` of `file`, which returns figures. `peer` is the arguments of rogue_peer.py.
 * A row's target is a `ratio` to Rogue's figure (`peerFigure`, where its name differs), a `min` or a `max`.
 */
export const WORKLOADS = [
  {
    name: 'access',
    file: 'registers',
    peer: ['access', 0],
    rows: [
      { figure: 'get_per_s', label: 'awaited get', target: { ratio: 30 } },
      { figure: 'set_verified_per_s', label: 'verified set', target: { ratio: 20 } },
    ],
  },
  {
    name: 'tree',
    file: 'registers',
    size: 10_000,
    peer: ['tree', 10000],
    rows: [
      { figure: 'build_s', label: 'build', target: { ratio: 10 } },
      { figure: 'read_all_s', label: 'read all', target: { ratio: 10 } },
      { figure: 'save_s', label: 'save the configuration', target: { ratio: 3 } },
      { figure: 'load_s', label: 'load it', target: { ratio: 5 } },
      { figure: 'peak_mb', label: 'peak memory', target: { ratio: 1 } },
    ],
  },
  {
    name: 'tree',
    file: 'registers',
    size: 100_000,
    peer: ['tree', 100000],
    rows: [
      { figure: 'build_s', label: 'build', target: { ratio: 10 } },
      { figure: 'read_all_s', label: 'read all', target: { ratio: 10 } },
      { figure: 'save_s', label: 'save the configuration', target: { ratio: 3 } },
      { figure: 'load_s', label: 'load it', target: { ratio: 5 } },
      { figure: 'peak_mb', label: 'peak memory', target: { ratio: 3 } },
    ],
  },
  {
    name: 'start',
    file: 'registers',
    peer: ['start', 600],
    rows: [
      { figure: 'start_s', label: 'launch to first value', target: { ratio: 3 } },
      { figure: 'bare_node_s', label: 'bare Node' },
    ],
  },
  {
    name: 'imported',
    file: 'imported',
    size: 2000,
    rows: [
      { figure: 'open_s', label: 'open and read one value', target: { ratio: 10 } },
      { figure: 'start_s', label: 'launch to first value', target: { ratio: 10 } },
      {
        figure: 'uncached_s',
        label: 'the same, with an empty map cache',
        target: { ratio: 10 },
        peerFigure: 'start_s',
      },
    ],
  },
  {
    name: 'wire',
    file: 'registers',
    size: 10_000,
    peer: ['wire', 10000],
    rows: [
      { figure: 'read_all_s', label: 'read all', target: { ratio: 50 } },
      { figure: 'get_per_s', label: 'one get at a time', target: { ratio: 2 } },
    ],
  },
  {
    name: 'served',
    file: 'served',
    size: 5000,
    rows: [
      { figure: 'get_per_s', label: 'one get at a time from `scamp serve`', target: { ratio: 2 } },
      {
        figure: 'simple_per_s',
        label: 'SimpleClient on `serve --rogue`',
        target: { ratio: 2 },
        peerFigure: 'get_per_s',
      },
    ],
  },
  {
    name: 'events',
    file: 'frames',
    size: 2_000_000,
    peer: ['events', 200000],
    rows: [
      { figure: 'to_file_per_s', label: 'frames to a file', target: { ratio: 60 } },
      { figure: 'to_script_per_s', label: 'positions to a script', target: { ratio: 200 } },
    ],
  },
  {
    name: 'pinned',
    file: 'frames',
    size: 4_000_000,
    isPinned: true,
    rows: [{ figure: 'to_file_per_s', label: 'frames to a file, on one core', target: { min: 5000000 } }],
  },
  {
    name: 'cubic',
    file: 'frames',
    size: 2_000_000,
    isPinned: true,
    rows: [{ figure: 'to_file_per_s', label: 'the same, with a cubic fit at 5 kHz', target: { min: 1858000 } }],
  },
  {
    name: 'pcie',
    file: 'pcie',
    size: 4_000_000,
    rows: [
      { figure: 'srp_per_s', label: 'pipelined SRP reads, 1,024 transmit buffers' },
      { figure: 'srp_four_percent', label: 'with 4, relative to that', target: { min: 50 } },
      { figure: 'tdet_per_s', label: 'events, 1,048,572 buffers of 4 KiB', target: { min: 2786000 } },
      { figure: 'kcu_per_s', label: 'events, 8,188 buffers of 1 MiB', target: { min: 2786000 } },
      { figure: 'tdet_cpu_per_s', label: "events per second of the receiver's CPU time, 4 KiB" },
      { figure: 'kcu_cpu_per_s', label: 'the same, 1 MiB' },
      { figure: 'open_s', label: 'open a stream of 1,048,572 buffers' },
      { figure: 'open_blocked_ms', label: 'longest block of the main thread in that', target: { max: 16 } },
      { figure: 'close_blocked_ms', label: 'the same for the close', target: { max: 16 } },
    ],
  },
  {
    name: 'record',
    file: 'rig',
    size: 1_000_000,
    peer: ['events', 200000],
    rows: [
      { figure: 'record_per_s', label: 'the whole command', target: { ratio: 10 }, peerFigure: 'to_file_per_s' },
      { figure: 'peak_mb', label: 'peak memory' },
    ],
  },
  {
    name: 'record',
    file: 'rig',
    size: 10_000_000,
    peer: ['events', 200000],
    rows: [
      { figure: 'record_per_s', label: 'the whole command', target: { ratio: 20 }, peerFigure: 'to_file_per_s' },
      { figure: 'peak_mb', label: 'peak memory' },
    ],
  },
  {
    name: 'emulator',
    file: 'rig',
    size: 5_000_000,
    rows: [{ figure: 'emulated_per_s', label: 'events of two sources', target: { min: 2786000 } }],
  },
  ...[1_000_000, 10_000_000].map((size) => ({
    name: 'export',
    file: 'export',
    size,
    rows: [
      { figure: 'run_s', label: 'duration of the run' },
      { figure: 'h5_per_s', label: 'events to HDF5', target: { min: 5 * 928_571 } },
      { figure: 'h5_peak_mb', label: 'its peak memory' },
      { figure: 'csv_per_s', label: 'events to CSV', target: { min: 3 * 928_571 } },
      { figure: 'csv_peak_mb', label: 'its peak memory' },
    ],
  })),
  { name: 'idle', file: 'rig', rows: [{ figure: 'idle_percent', label: '929 kHz, unread', target: { max: 5 } }] },
  {
    name: 'gui',
    file: 'gui',
    size: 100_000,
    rows: [
      { figure: 'key_p99_ms', label: 'a key, 99th percentile', target: { max: 16 } },
      { figure: 'words_per_s', label: 'bus words for one screen' },
      { figure: 'idle_percent', label: 'idle on the rig: CPU', target: { max: 3 } },
      { figure: 'idle_bytes_per_s', label: 'idle on the rig: bytes', target: { max: 2000 } },
    ],
  },
  {
    name: 'feedback',
    file: 'feedback',
    size: 60,
    rows: [
      { figure: 'start_median_ms', label: 'last put to first send, median', target: { max: 0.2 } },
      { figure: 'start_p99_ms', label: 'the same, 99th', target: { max: 1 } },
      { figure: 'send_median_ms', label: 'to the last of 32 datagrams, median' },
      { figure: 'send_p99_ms', label: 'the same, 99th' },
      { figure: 'timeout_p99_ms', label: 'lateness of a timeout, 99th', target: { max: 1 } },
      { figure: 'udp_median_ms', label: 'bare UDP send, median' },
      { figure: 'udp_p99_ms', label: 'bare UDP send, 99th' },
      { figure: 'timer_p99_ms', label: 'lateness of a bare timer, 99th' },
    ],
  },
  {
    name: 'schedule',
    file: 'schedule',
    size: 10_000,
    rows: [
      { figure: 'wait_loop_s', label: 'a wait loop of a million turns', target: { max: 0.05 } },
      { figure: 'check_s', label: 'the check command', target: { max: 1 } },
    ],
  },
];
