"""Keeps a DuckDB table equal to a feed. Run it on a schedule, with `worker` on PATH.

pip install duckdb pyarrow
python sync.py CONFIG FEED DATABASE

`worker read --exec` runs this program again with the new rows, and moves its cursor if that succeeds.
A crash between the two gives the same loads once more, so a load's rows are deleted before they are inserted.
The table's comment names its cursor, so a table that was dropped is built again.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
import uuid

import duckdb
import pyarrow.ipc


def quoted(name):
    return '"' + name.replace('"', '""') + '"'


class Mirror:
    def __init__(self, config, feed, database):
        self.config, self.feed, self.database = config, feed, database
        self.table = quoted(feed)

    def read(self, *flags):
        subprocess.run(
            ["worker", "read", "--config", self.config, "--feed", self.feed,
             "--with-source", "--format", "arrow", "--allow-expired", *flags],
            check=True,
        )

    def sync(self):
        with tempfile.NamedTemporaryFile() as loads:
            apply = shlex.join([sys.executable, __file__, self.config, self.feed, self.database, loads.name])
            self.read("--cursor", self.cursor(), "--loads", loads.name, "--exec", apply)
            if os.path.getsize(loads.name) == 0:
                print(f"{self.feed}: nothing new")

    def cursor(self):
        with duckdb.connect(self.database) as db:
            found = db.execute("SELECT comment FROM duckdb_tables() WHERE table_name = ?", [self.feed]).fetchone()
            if found and not (found[0] or "").startswith("duckdb-"):
                sys.exit(f"the table {self.table} names no cursor; drop it, and it is built again")
            if found:
                return found[0]
            name = f"duckdb-{uuid.uuid4().hex}"
            db.begin()
            db.execute(f"CREATE TABLE {self.table} (_source VARCHAR, _generation BIGINT, _row BIGINT)")
            db.execute(f"COMMENT ON TABLE {self.table} IS '{name}'")
            db.commit()
            return name

    def apply(self, loads_path):
        """Stores the rows on standard input, in one transaction."""
        with open(loads_path, "rb") as lines:
            loads = [json.loads(line) for line in lines]
        arrived = [load for load in loads if not load.get("expired")]
        replaced = [{"source": load["source"], **old} for load in loads for old in load["replaces"]]
        with duckdb.connect(self.database) as self.db:
            self.db.register("_arrived", pyarrow.ipc.open_stream(sys.stdin.buffer))
            self.db.begin()
            self.follow_schema()
            self.delete(arrived + replaced)
            self.db.execute(f"INSERT INTO {self.table} BY NAME FROM _arrived")
            self.db.commit()
        print(f"{self.feed}: {len(arrived)} loads added, {len(replaced)} replaced")

    def delete(self, loads):
        self.db.execute(
            f"DELETE FROM {self.table} USING (SELECT unnest(?::VARCHAR[]) AS _source, unnest(?::BIGINT[]) AS _generation) AS _old "
            f"WHERE {self.table}._source = _old._source AND {self.table}._generation = _old._generation",
            [[load["source"] for load in loads], [load["generation"] for load in loads]],
        )

    def columns(self, name):
        return {column[0]: column[1] for column in self.db.execute(f"DESCRIBE {name}").fetchall()}

    def follow_schema(self):
        held = {name.lower(): kind for name, kind in self.columns(self.table).items()}
        retyped = False
        for name, kind in self.columns("_arrived").items():
            if name.lower() not in held:
                self.db.execute(f"ALTER TABLE {self.table} ADD COLUMN {quoted(name)} {kind}")
            elif held[name.lower()] != kind:
                self.retype(name, held[name.lower()], kind)
                retyped = True
        if retyped:
            self.refresh()

    def retype(self, name, old, new):
        """Casts what a cast keeps exactly, and moves the rest to _rescued. Only the worker knows how to read text."""
        column = quoted(name)
        exact = "false" if old == "VARCHAR" else f"TRY_CAST(TRY_CAST({column} AS {new}) AS {old}) = {column}"
        patch = f"json_object('values', json_object(?, {column}::VARCHAR))"
        rescued = f"""json_merge_patch('{{"reason":"the type changed after the load had expired"}}', coalesce(_rescued, '{{}}'), {patch})"""
        comment = self.db.execute("SELECT comment FROM duckdb_tables() WHERE table_name = ?", [self.feed]).fetchone()[0]
        self.db.execute(
            f"""CREATE OR REPLACE TABLE {self.table} AS SELECT * REPLACE (
                CASE WHEN {exact} THEN TRY_CAST({column} AS {new}) END AS {column},
                CASE WHEN {column} IS NULL OR {exact} THEN _rescued ELSE {rescued}::VARCHAR END AS _rescued
            ) FROM {self.table}""",
            [name],
        )
        self.db.execute(f"COMMENT ON TABLE {self.table} IS '{comment}'")

    def refresh(self):
        """Takes the worker's own values for the table's loads that are still in the stream."""
        with tempfile.NamedTemporaryFile() as rows:
            self.read("--output", rows.name)
            self.db.register("_stream", pyarrow.ipc.open_stream(rows.name))
            if not self.columns("_stream").items() <= self.columns("_arrived").items():
                return  # its values are for other columns, after a reset or a further change
            self.db.execute(f"CREATE TEMP TABLE _fresh AS FROM _stream SEMI JOIN {self.table} USING (_source, _generation)")
        self.db.execute(f"DELETE FROM {self.table} WHERE (_source, _generation) IN (SELECT _source, _generation FROM _fresh)")
        self.db.execute(f"INSERT INTO {self.table} BY NAME FROM _fresh")


if __name__ == "__main__":
    try:
        match sys.argv[1:]:
            case [config, feed, database]:
                Mirror(config, feed, database).sync()
            case [config, feed, database, loads_path]:
                Mirror(config, feed, database).apply(loads_path)
            case _:
                sys.exit("usage: sync.py CONFIG FEED DATABASE")
    except subprocess.CalledProcessError:
        sys.exit(1)  # the worker has said why
