"""Archives with the habits that `zipfile` will not write by itself."""

import io
import struct
import tarfile
import zipfile
import zlib

from helpers import zipped


def tarred(files, mode="w:gz"):
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode=mode) as archive:
        for name, content in files.items():
            info = name if isinstance(name, tarfile.TarInfo) else tarfile.TarInfo(name)
            content = content if isinstance(content, bytes) else content.encode()
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return data.getvalue()


def zipped_with_names_in(encoding, files):
    """As an old Windows writes it: names in the local encoding, and no flag to say so."""
    raw = [name.encode(encoding) for name in files]
    stand_ins = [chr(ord("A") + index) * len(name) for index, name in enumerate(raw)]
    data = zipped(dict(zip(stand_ins, files.values(), strict=True)))
    for stand_in, name in zip(stand_ins, raw, strict=True):
        data = data.replace(stand_in.encode(), name)
    return data


def _encrypt(data, password):
    keys = [0x12345678, 0x23456789, 0x34567890]

    def crc(key, byte):
        return zlib.crc32(bytes([byte]), key ^ 0xFFFFFFFF) ^ 0xFFFFFFFF

    def mix(byte):
        keys[0] = crc(keys[0], byte)
        keys[1] = ((keys[1] + (keys[0] & 0xFF)) * 134775813 + 1) & 0xFFFFFFFF
        keys[2] = crc(keys[2], keys[1] >> 24)

    for byte in password:
        mix(byte)
    for byte in data:
        key = keys[2] | 2
        yield byte ^ (key * (key ^ 1) >> 8 & 0xFF)
        mix(byte)


def encrypted(name, text, password, method=zipfile.ZIP_STORED):
    """A zip of one file under the classic cipher."""
    plain = text.encode()
    crc = zlib.crc32(plain)
    body = bytes(_encrypt(bytes(11) + bytes([crc >> 24]) + plain, password.encode()))
    data = bytearray(zipped({name: body}, zipfile.ZIP_STORED))
    for flags_at in (6, data.rindex(b"PK\x01\x02") + 8):
        struct.pack_into("<HH", data, flags_at, 1, method)
        struct.pack_into("<III", data, flags_at + 8, crc, len(body), len(plain))
    return bytes(data)


def zip_of_zeros(name, megabytes):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive, archive.open(name, "w") as f:
        for _ in range(megabytes):
            f.write(bytes(2**20))
    return data.getvalue()
