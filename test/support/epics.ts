import { Base } from '../../tree/protocol/channel-access/dbr.ts';
import { findFreePort } from './ports.ts';

/** EPICS's variables, with free ports, for servers and clients that stay on loopback. */
export async function createLoopbackEnvironment() {
  const port = await findFreePort(2);
  return {
    EPICS_CA_SERVER_PORT: `${port}`,
    EPICS_CA_REPEATER_PORT: `${port + 1}`,
    EPICS_CA_ADDR_LIST: '127.0.0.1',
    EPICS_CA_AUTO_ADDR_LIST: 'NO',
    EPICS_CA_NAME_SERVERS: '',
    EPICS_CAS_INTF_ADDR_LIST: '127.0.0.1',
    EPICS_CAS_BEACON_ADDR_LIST: '127.0.0.1',
    EPICS_CAS_AUTO_BEACON_ADDR_LIST: 'NO',
  };
}

/** A PV whose `update` posts a sample with the given changes. */
export function createMockVariable(value, metadata = {}) {
  const listeners = new Set();
  let sample = { values: [value], alarm: 0, severity: 0, seconds: 1, nanoseconds: 2 };
  return {
    metadata: { base: Base.double, count: 1, ...metadata },
    listeners,
    read: () => sample,
    subscribe(listener) {
      listeners.add(listener);
      listener(sample);
      return () => listeners.delete(listener);
    },
    update(changes) {
      sample = { ...sample, ...changes };
      for (const listener of listeners) listener(sample);
    },
  };
}
