// lock-holder KEY: holds the host lock of the board with that key until it is killed, or its input ends.
import { BoardHostLock } from '../../../tree/access/board-host-lock.ts';

await new BoardHostLock(() => ({ keys: [process.argv[2]], isHostWide: true })).acquire();
console.log('locked');
process.stdin.resume();
