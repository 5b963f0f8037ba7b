/** dm-unipz's status codes, which are bit numbers of its status word. */
export const STATUS_TEXTS = {
  0: 'OK',
  16: 'the transfer channel was refused',
  17: 'the request for the transfer channel timed out',
  18: 'beam was refused',
  21: 'the device bus failed, and the gateway is in its error state',
  23: 'the request for beam was not acknowledged in time',
  25: 'less than 1 ms was left to start the thread',
  26: 'READY_TO_SIS had no time stamp',
  27: 'the time stamp of READY_TO_SIS was too old',
  28: "the wait loop's prio 1 queue was not empty",
  29: 'the event arrived late, and was ignored',
  31: 'more than 9 s had passed since the request',
  32: 'MB_TRIGGER was outside its window',
  33: 'READY_TO_SIS did not come in time',
  34: 'MB_TRIGGER came too soon after the request',
  35: 'another gateway event came while waiting for READY_TO_SIS',
  36: 'no TcReq had named the wait loop',
  38: 'the request names no first node of a thread (dynpar1)',
  39: 'the request was delayed, and was ignored',
} as const;

export type Status = keyof typeof STATUS_TEXTS;
