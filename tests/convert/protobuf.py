"""As much of protocol buffers as it takes to read a Perfetto trace and to talk to Perfetto's engine."""
import collections

FIXED_SIZES = {1: 8, 5: 4}


def _varint_at(data, at):
    value = shift = 0
    while data[at] > 127:
        value, shift, at = value | (data[at] & 127) << shift, shift + 7, at + 1
    value |= data[at] << shift
    return value - (value >> 63 << 64), at + 1


def varints(data):
    values, at = [], 0
    while at < len(data):
        value, at = _varint_at(data, at)
        values.append(value)
    return values


def decode(data):
    """Gives the values of each field number, as integers or bytes."""
    fields, at = collections.defaultdict(list), 0
    while at < len(data):
        tag, at = _varint_at(data, at)
        value, at = (FIXED_SIZES[tag & 7], at) if tag & 7 in FIXED_SIZES else _varint_at(data, at)
        if tag & 7:
            assert at + value <= len(data), "a field reaches past its message"
            value, at = data[at:at + value], at + value
        fields[tag >> 3].append(value)
    return fields


def _varint(value):
    return bytes([value]) if value < 128 else bytes([value & 127 | 128]) + _varint(value >> 7)


def field(number, value):
    if isinstance(value, int):
        return _varint(number << 3) + _varint(value)
    return _varint(number << 3 | 2) + _varint(len(value)) + value
