"""Rogue's side of the `served` workload. Usage: rogue_served.py serve PORT | get PORT COUNT"""
import os
import sys

import pyrogue as pr
import pyrogue.interfaces
from rogue.interfaces import memory
from rogue_peer import rate, wide_tree


def serve_tree(port):
    root = wide_tree(memory.Emulate(4, 0x1000), 100)
    root.addInterface(pr.interfaces.ZmqServer(root=root, addr='127.0.0.1', port=port))
    with root:
        print('Serving', file=sys.stderr, flush=True)
        sys.stdin.read()


def measure_gets(port, count):
    client = pr.interfaces.SimpleClient('127.0.0.1', port)
    client.set('Root.Dev0.Field0', 7)

    def check_value(_):
        assert client.get('Root.Dev0.Field0') == 7

    print(rate(check_value, count), flush=True)


{'serve': serve_tree, 'get': measure_gets}[sys.argv[1]](*map(int, sys.argv[2:]))
os._exit(0)
