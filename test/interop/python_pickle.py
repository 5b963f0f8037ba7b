"""Loads each hexadecimal pickle of the JSON list on stdin, then prints its description and Python's own pickles of it."""

import json
import math
import pickle
import struct
import sys
import types
import warnings

warnings.simplefilter("error")


def describe_value(value, indices):
    """Returns the JSON that describeValue in test/support/pickles.ts returns for the equivalent value."""
    kind = type(value).__name__

    def describe_items(items):
        return [describe_value(item, indices) for item in items]

    if value is None or kind == "bool":
        return value
    if kind == "int":
        return f"int {value:x}"
    if kind == "float":
        return f"float {'nan' if math.isnan(value) else struct.pack('<d', value).hex()}"
    if kind == "str":
        return f"str {value.encode('utf-16-le', 'surrogatepass').hex()}"
    if kind == "bytes":
        return f"bytes {value.hex()}"
    if kind == "type":
        return f"global {value.__module__}.{value.__name__}"
    if kind == "tuple":
        return [kind, *describe_items(value)]
    if kind == "frozenset":
        return [kind, *sorted(describe_items(value))]
    if id(value) in indices:
        return f"reference {indices[id(value)]}"
    indices[id(value)] = len(indices)
    if kind == "ndarray":
        return [kind, value.dtype.str[1:], value.shape, *describe_items(value.ravel().tolist())]
    if kind == "set":
        return [kind, *sorted(describe_items(value))]
    if kind == "list":
        return [kind, *describe_items(value)]
    if isinstance(value, types.SimpleNamespace):
        return ["global types.SimpleNamespace", *describe_items(sum(vars(value).items(), ()))]
    return [kind, *describe_items(sum(value.items(), ()))]


def list_layouts(value):
    """Returns `value` and, for an array, equal arrays in other byte orders and memory layouts."""
    if type(value).__name__ != "ndarray":
        return [value]
    read_only = value.copy()
    read_only.flags.writeable = False
    layouts = [value, read_only, value.copy(order="F"), value.astype(value.dtype.newbyteorder(">"), order="F")]
    if value.ndim > 0:
        layouts.append(value.repeat(2, axis=0)[::2])
    if value.ndim == 3:
        layouts.append(value.transpose(1, 2, 0).copy().transpose(2, 0, 1))
    return layouts


def dump_values(values):
    return [pickle.dumps(value, protocol).hex() for value in values for protocol in (4, 5)]


def build_result(message):
    value = pickle.loads(bytes.fromhex(message))
    scalars = value.ravel()[:1] if type(value).__name__ == "ndarray" else []
    return {"description": describe_value(value, {}), "pickles": dump_values(list_layouts(value)), "scalars": dump_values(scalars)}


print(json.dumps([build_result(message) for message in json.load(sys.stdin)]))
