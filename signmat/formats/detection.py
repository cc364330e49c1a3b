"""Telling a file's format from its content."""

from signmat.formats.framing import framed
from signmat.formats.numpy_files import read_npy
from signmat.formats.options import Reading
from signmat.formats.records import split_records
from signmat.formats.sign_rows import looks_like_sign_rows, read_sign_rows
from signmat.formats.source import decoded_lines
from signmat.formats.table import read_table
from signmat.matrix import SignMatrix


def read_content(data: bytes, reading: Reading) -> SignMatrix:
    if data.startswith(b"\x93NUMPY"):
        return read_npy(data, reading)
    lines = decoded_lines(data, reading)
    if looks_like_sign_rows(lines, reading.options):
        return read_sign_rows(lines, reading)
    return read_table(framed(split_records(lines, marks_are_labels=bool(reading.options.labels)), reading), reading)
