"""Fails unless pyarrow and DuckDB read each NAME.parquet of a folder as they read NAME.arrow."""
import pathlib
import sys

import duckdb
import pyarrow
import pyarrow.parquet


def fields(within):
    for field in within:
        yield field.metadata or {}
        yield from fields(field.type.field(i) for i in range(field.type.num_fields))


def texts(relation):
    """Text tells -0.0 from 0.0, and has NaN equal to itself."""
    return relation.select("columns(*)::varchar").fetchall()


def without_nan(table):
    return table.drop_columns([name for name in table.column_names if name == "odd floats"])


duck = duckdb.connect(config={"autoinstall_known_extensions": False})
paths = list(pathlib.Path(sys.argv[1]).glob("*.parquet"))
assert paths, "no files"
for path in paths:
    wanted = pyarrow.ipc.open_stream(path.with_suffix(".arrow")).read_all()
    got = pyarrow.parquet.ParquetFile(path, page_checksum_verification=True).read()
    assert got.schema == wanted.schema, f"{path.stem}: pyarrow reads\n{got.schema}\nand not\n{wanted.schema}"
    assert list(fields(got.schema)) == list(fields(wanted.schema)), f"{path.stem}: metadata is lost"
    assert without_nan(got).equals(without_nan(wanted)), f"{path.stem}: pyarrow reads other rows"
    rows = texts(duck.from_arrow(wanted))
    assert texts(duck.from_arrow(got)) == rows, f"{path.stem}: pyarrow reads other floats"
    assert texts(duck.read_parquet(str(path))) == rows, f"{path.stem}: DuckDB reads other rows"
    if "odd floats" in wanted.column_names:
        ones = duck.read_parquet(str(path)).filter('"odd floats" = 1').fetchall()
        assert len(ones) == wanted["odd floats"].to_pylist().count(1), f"{path.stem}: statistics mislead DuckDB"
