import { type Clock, wallClock } from '../../base/clock.ts';
import { type Endpoints, findPeerSocket } from '../../transport/tcp/peer-socket.ts';
import { formatUser, getGroupIds, getUserName, resolveId } from './accounts.ts';

/** Cache lifetime of an authorization decision, which limits the rate of name-service lookups per user. */
const DECISION_LIFETIME_MS = 10_000;

export interface Client {
  /** Client name, verified by the kernel or by a key. */
  readonly name: string;
  readonly mayWrite: boolean;
}

/** Resolves to the connection's client, or to undefined if it is not authorized. The promise never rejects. */
export type Authenticator = (socket: Endpoints) => Promise<Client | undefined>;

export interface AccessOptions {
  /** Names or numeric ids of Unix groups. */
  readonly readGroups?: readonly string[];
  readonly writeGroups?: readonly string[];
  readonly readOnly?: boolean;
  /** Called for the first rejected connection of each user. */
  readonly onRejected?: (user: string) => void;
  readonly clock?: Clock;
}

/** Authorizes the user of this process, and the members of the listed groups. Root has no exemption. */
export class AccessPolicy {
  private readonly options: AccessOptions;
  private readonly readGids: readonly number[];
  private readonly writeGids: readonly number[];
  private readonly decisions = new Map<number, { expiryMs: number; client: Promise<Client | undefined> }>();
  private readonly rejectedUids = new Set<number>();

  private constructor(options: AccessOptions, readGids: readonly number[], writeGids: readonly number[]) {
    this.options = options;
    this.readGids = readGids;
    this.writeGids = writeGids;
  }

  /** Creates a policy. Rejects with an InputError for an unknown group. */
  static async create(options: AccessOptions = {}): Promise<AccessPolicy> {
    const resolveGroups = (names: readonly string[] = []): Promise<number[]> =>
      Promise.all(names.map((name) => resolveId('group', name)));
    return new AccessPolicy(options, await resolveGroups(options.readGroups), await resolveGroups(options.writeGroups));
  }

  readonly authenticate: Authenticator = async (socket) => {
    const peer = await findPeerSocket(socket);
    return peer && this.authorizeUser(peer.uid);
  };

  authorizeUser(uid: number): Promise<Client | undefined> {
    const nowMs = (this.options.clock ?? wallClock).nowMs();
    const cached = this.decisions.get(uid);
    if (cached && nowMs < cached.expiryMs) return cached.client;
    const client = this.evaluateUser(uid);
    this.decisions.set(uid, { expiryMs: nowMs + DECISION_LIFETIME_MS, client });
    return client;
  }

  private async evaluateUser(uid: number): Promise<Client | undefined> {
    const userName = await getUserName(uid);
    const name = formatUser(uid, userName);
    const isOwner = uid === process.geteuid?.();
    const gids = isOwner || userName === undefined ? [] : await getGroupIds(userName);
    if (isOwner || this.writeGids.some((gid) => gids.includes(gid))) return { name, mayWrite: !this.options.readOnly };
    if (this.readGids.some((gid) => gids.includes(gid))) return { name, mayWrite: false };
    if (!this.rejectedUids.has(uid)) this.options.onRejected?.(name);
    this.rejectedUids.add(uid);
    return undefined;
  }
}
