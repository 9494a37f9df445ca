"""Keeps a DuckDB table equal to a feed. Run it on a schedule, with `worker` on PATH.

pip install duckdb pyarrow
python sync.py CONFIG FEED DATABASE

`worker read` moves its cursor before DuckDB has the rows. So the table carries the cursor's
name, as its comment, only while the two agree; a table without one is built again.
"""

import json
import pathlib
import subprocess
import sys
import tempfile
import uuid

import duckdb
import pyarrow.ipc


class Mirror:
    def __init__(self, config, feed, db, work):
        self.config, self.feed, self.db = config, feed, db
        self.table = '"' + feed.replace('"', '""') + '"'
        self.rows_file, self.loads_file = work / "rows.arrows", work / "loads.ndjson"

    def sync(self):
        query = "SELECT comment FROM duckdb_tables() WHERE table_name = ? AND comment LIKE 'duckdb-%'"
        found = self.db.execute(query, [self.feed]).fetchone()
        return self.update(found[0]) if found else self.rebuild()

    def update(self, cursor):
        self.set_cursor("")
        try:
            loads = self.read(cursor)
        except (OSError, subprocess.CalledProcessError):
            if not self.loads_file.exists() or self.loads_file.stat().st_size == 0:
                self.set_cursor(cursor)  # nothing was handed over, so an outage costs no rebuild
            raise
        if self.columns("_arrived") != self.columns(self.table):
            return self.rebuild()  # the worker brings earlier loads to the new schema
        replaced = [[load["source"], old["generation"]] for load in loads for old in load["replaces"]]
        self.db.begin()
        for source_and_generation in replaced:
            self.db.execute(f"DELETE FROM {self.table} WHERE _source = ? AND _generation = ?", source_and_generation)
        self.db.execute(f"INSERT INTO {self.table} FROM _arrived")
        self.set_cursor(cursor)
        self.db.commit()
        return f"{len(loads)} loads added, {len(replaced)} replaced"

    def rebuild(self):
        cursor = f"duckdb-{uuid.uuid4().hex}"
        loads = self.read(cursor)
        self.db.begin()
        self.db.execute(f"CREATE OR REPLACE TABLE {self.table} AS FROM _arrived")
        self.set_cursor(cursor)
        self.db.commit()
        return f"built from {len(loads)} loads"

    def read(self, cursor):
        """Puts the rows since the cursor in the view _arrived, and returns their loads."""
        subprocess.run(
            ["worker", "read", "--config", self.config, "--feed", self.feed, "--cursor", cursor, "--with-source",
             "--format", "arrow", "--output", self.rows_file, "--loads", self.loads_file],
            check=True,
        )
        self.db.register("_arrived", pyarrow.ipc.open_stream(self.rows_file))
        return [json.loads(line) for line in self.loads_file.read_bytes().splitlines()]

    def set_cursor(self, name):
        self.db.execute(f"COMMENT ON TABLE {self.table} IS '{name}'")

    def columns(self, name):
        return [column[:2] for column in self.db.execute(f"DESCRIBE {name}").fetchall()]


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit("usage: sync.py CONFIG FEED DATABASE")
    config, feed, database = sys.argv[1:]
    with duckdb.connect(database) as db, tempfile.TemporaryDirectory() as work:
        try:
            print(f"{feed}: {Mirror(config, feed, db, pathlib.Path(work)).sync()}")
        except subprocess.CalledProcessError:
            sys.exit(1)  # the worker has said why
