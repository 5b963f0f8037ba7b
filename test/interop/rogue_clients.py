"""Checks Rogue's clients against served-board.ts. Usage: rogue_clients.py PORT"""
import os
import queue
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyrogue.interfaces
import rogue.interfaces

port = int(sys.argv[1])
root = pyrogue.interfaces.VirtualClient('127.0.0.1', port).root
simple = pyrogue.interfaces.SimpleClient('127.0.0.1', port)

simple.set('Root.Wide', 2**96 - 2)
assert root.Wide.get() == 2**96 - 2
root.Table.set(np.array([1, 2, 3, 4], np.uint32))
root.Table.set(9, index=2)
assert simple.get('Root.Table').tolist() == [1, 2, 9, 4]
root.Mode.setDisp('Fast')
assert (root.Mode.get(), root.Mode.enum) == (5, {0: 'Off', 5: 'Fast', -1: '(unlabeled)'})
assert root.Double(21) == 42
assert rogue.interfaces.ZmqClient('127.0.0.1', port, True).getDisp('Root.Mode') == 'Fast'
with np.testing.assert_raises_regex(Exception, 'has no "Missing"'):
    simple.set('Root.Missing', 1)

waiting = ThreadPoolExecutor().submit(root.Wait)
while 'exec Wait' not in simple.get('Root.SystemLog'):
    pass
assert not waiting.done()
simple.exec('Root.Release')
assert waiting.result() == 42

updates = queue.Queue()
root.Word.addListener(lambda path, update: updates.put(update.value))
print('Ready for a restart', flush=True)
sys.stdin.readline()
# The listener must resume without any request.
while updates.get(timeout=20) != 77:
    pass
print('Reconnected', flush=True)
while updates.get(timeout=20) != 78:
    pass
assert simple.get('Root.Wide') == 2**96 - 2
assert root.Word.get() == 78
print('Passed', flush=True)
os._exit(0)
