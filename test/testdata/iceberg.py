"""Reads and changes Iceberg tables with pyiceberg, for the tests.

Its argument is the catalog's properties, as JSON. Each line of input is a request, and each line of output its answer.
"""

import contextlib
import datetime
import decimal
import io
import json
import math
import sys
import traceback

import pyarrow
from pyiceberg.catalog import load_catalog


def as_read(value):
    """Writes a value as `worker read --format ndjson` does."""
    match value:
        case dict():
            return "{" + ",".join(json.dumps(name) + ":" + as_read(member) for name, member in value.items()) + "}"
        case list():
            return "[" + ",".join(map(as_read, value)) + "]"
        case decimal.Decimal():
            return format(value, "f")
        case float() if not math.isfinite(value):
            return json.dumps(json.dumps(value))
        case datetime.datetime() | datetime.time():
            digits = "microseconds" if value.microsecond % 1000 else "milliseconds" if value.microsecond else "seconds"
            return json.dumps(value.isoformat(timespec=digits).replace("+00:00", "Z"))
        case datetime.date():
            return json.dumps(value.isoformat())
    return json.dumps(value)


def print_rows(table, **scan):
    for row in table.scan(**scan).to_arrow().to_pylist():
        print(as_read(row))


catalog = load_catalog("default", **json.loads(sys.argv[1]))
for line in sys.stdin:
    request = json.loads(line)
    printed, failure = io.StringIO(), ""
    try:
        table = catalog.load_table(request["table"]) if request["table"] else None
        with contextlib.redirect_stdout(printed):
            exec(request["code"], {"catalog": catalog, "table": table, "pyarrow": pyarrow, "print_rows": print_rows})
    except Exception:
        failure = traceback.format_exc()
    print(json.dumps({"printed": printed.getvalue(), "failure": failure}), flush=True)
