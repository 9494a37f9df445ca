package test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"arrowfeed/internal/testbed"
)

// icebergBed has a feed, and a table of that name, for each of its stories.
type icebergBed struct {
	*testbed.Bed
	*lake
	feed string
}

func (b icebergBed) load(name, content string) { b.Load(b.feed+"/"+name, content) }

func (b icebergBed) syncFlags(more ...string) []string {
	return slices.Concat([]string{"--feed", b.feed}, b.flags(), more)
}

func (b icebergBed) sync(more ...string) { b.t.Helper(); b.Run("sync", b.syncFlags(more...)...) }

func (b icebergBed) syncAndCompare() {
	b.t.Helper()
	b.sync()
	b.expectFeed(b.Bed, b.feed, b.feed)
}

func (b icebergBed) expectRefusal(cause string, more ...string) {
	b.t.Helper()
	_, complaint, err := b.Try("sync", b.syncFlags(more...)...)
	if err == nil || strings.Contains(complaint, testbed.PostgresPassword) {
		b.t.Fatalf("sync ended with %v: %s", err, complaint)
	}
	testbed.Contains(b.t, complaint, cause)
}

func (b icebergBed) ask(code string) string { b.t.Helper(); return b.python(b.feed, code) }

func (b icebergBed) dataFiles() []string {
	return strings.Fields(b.ask("for task in table.scan().plan_files(): print(task.file.file_path)"))
}

func (b icebergBed) stored(folder string) []string {
	return b.MinIO.Keys("default.db/" + b.feed + "/" + folder)
}

func (b icebergBed) expectKept(before []string) {
	b.t.Helper()
	now := b.dataFiles()
	testbed.Equal(b.t, "files that were rewritten", slices.DeleteFunc(slices.Clone(before), func(f string) bool { return slices.Contains(now, f) }), []string{})
}

// The stories share their servers, which are slow to start.
func TestIceberg(t *testing.T) {
	stories := map[string]func(icebergBed){
		"corrected": icebergCorrections, "retyped": icebergTypes, "nested": icebergNested, "awkward": icebergAwkward,
		"meddled": icebergMeddling, "expired": icebergExpiry, "raced": icebergRaces,
	}
	var feeds []string
	for name := range stories {
		feeds = append(feeds, fmt.Sprintf("{name: %s, match: '%[1]s/*'}", name))
	}
	bed := newBed(t, testbed.Options{Config: "feeds: [" + strings.Join(feeds, ", ") + "]"})
	shared := newLake(t, testbed.NewPostgres(t))
	bed.Worker()
	for name, story := range stories {
		t.Run(name, func(t *testing.T) {
			own, l := *bed, *shared
			own.T, l.t = t, t
			story(icebergBed{&own, &l, name})
		})
	}
}

func icebergCorrections(b icebergBed) {
	for _, name := range []string{"a", "c", "z"} {
		b.load(name+".csv", "id,v\n1,"+name+"\n2,"+name+"\n")
	}
	b.sync()
	spanning := b.dataFiles()
	testbed.Equal(b.t, "files for three loads", len(spanning), 1)
	b.load("m.csv", "id,v\n3,m\n")
	b.load("n.csv", "id,v\n4,n\n")
	b.sync()
	b.load("m.csv", "id,v\n5,M\n")
	b.syncAndCompare()
	b.expectKept(spanning)
	b.load("c.csv", "id,v\n6,C\n")
	b.syncAndCompare()
	testbed.Equal(b.t, "operations", b.ask("print(*(s.summary.operation.value for s in table.snapshots()))"), "append append overwrite overwrite")
}

func icebergTypes(b icebergBed) {
	b.load("1.csv", "n,day,code,at,ok,clock\n1,2024-03-01,,2024-03-01T10:00:00Z,true,10:30:00\n9007199254740,2024-03-02,,,false,\n")
	b.sync()
	before := b.dataFiles()
	b.load("2.csv", "n,more\n2,x\n")
	b.syncAndCompare()
	b.expectKept(before)
	b.load("3.csv", "n,day,code\n2.5,2024-03-03 04:05:06,7\n")
	b.syncAndCompare()
	testbed.Equal(b.t, "types", b.ask("print(*(f.field_type for f in table.schema().fields))"),
		"string long long double timestamp long timestamptz boolean time string string")
}

// pyiceberg reads a null list of structs as an empty one, so there is none here.
func icebergNested(b icebergBed) {
	b.load("1.json", `{"id":1,"who":{"age":3,"tags":["a",null]},"items":[{"n":1},{"n":2}]}`+"\n"+`{"id":2,"who":null,"items":[]}`)
	b.load("2.json", `{"id":3,"who":{"age":4,"tags":["b"]},"items":[]}`+"\n"+`{"id":4,"items":[null,{"n":5}]}`)
	b.load("3.json", `{"id":5,"who":{"age":5,"tags":["c","d"]},"items":[{"n":6}]}`)
	b.sync()
	before := b.dataFiles()
	b.load("4.json", `{"id":6,"who":{"name":"x"},"items":[{"n":7,"sku":"k"}]}`)
	b.syncAndCompare()
	b.expectKept(before)
	b.load("2.json", `{"id":7,"items":[]}`)
	b.syncAndCompare()
	b.load("3.json", `{"id":8,"who":{"age":1.5},"items":[{"n":0.5}]}`)
	b.syncAndCompare()
}

func icebergAwkward(b icebergBed) {
	long := strings.Repeat("z", 5000)
	b.load("1.json", `{"_source":"mine","MM":1,"mm":2,"a.b":3,"a":{"b":4,"at":"2024-03-01T10:00:00.123456789Z"},"é (°C)":"x\u0000y","n":1,"at":"1969-12-31T23:59:59.999999999Z","text":"a"}`+"\n"+
		`{"text":"`+long+`","at":"2024-03-01T10:00:00Z"}`)
	const want = `[{"MM":1,"_generation":1,"_rescued":{"unstored":{"at":"1969-12-31T23:59:59.999999999Z"}},"_row":1,"_source":"s3://landing/awkward/1.json","_source_":"mine",` +
		`"a":{"at":"2024-03-01T10:00:00.123456789Z","b_":4},"a.b":3,"at":"1969-12-31T23:59:59.999999Z","mm_":2,"n":1,"text":"a","é (°C)":"x\u0000y"}]`
	expectFirst := func() {
		b.t.Helper()
		b.sync()
		first := decode[map[string]any](b.t, b.ask(`print_rows(table, row_filter="MM = 1")`))
		testbed.Equal(b.t, "the first row", fmt.Sprint(sortedRows(b.t, first)), want)
	}
	expectFirst()
	testbed.Equal(b.t, "rows found by a long text", b.ask(`print(len(table.scan(row_filter="text > 'y'").to_arrow()))`), "1")
	b.load("2.json", `{"n":0.5}`)
	expectFirst()
}

func icebergMeddling(b icebergBed) {
	b.load("1.json", `{"id":1,"tags":["a"]}`)
	b.sync()
	b.load("2.json", `{"id":2,"tags":["b"]}`)
	b.sync()

	b.python("", `catalog.create_table("default.theirs", pyarrow.schema([("id", pyarrow.int64())]))`)
	b.expectRefusal("not made by `sync`", "--table", "theirs")
	testbed.Equal(b.t, "files of their table", len(b.MinIO.Keys("default/theirs"))+len(b.MinIO.Keys("default.db/theirs")), 1)

	const setCurrent = "table.manage_snapshots().set_current_snapshot(table.snapshots()[%d].snapshot_id).commit()"
	b.ask(fmt.Sprintf(setCurrent, 0))
	b.expectRefusal("rolled back")
	b.ask(fmt.Sprintf(setCurrent, 1))

	b.ask(`
from pyiceberg.types import StringType
table.update_schema().add_column("note", StringType()).commit()
rows = table.scan().to_arrow()
table.overwrite(rows.set_column(rows.num_columns - 1, "note", [["kept", "kept"]]))`)
	b.load("1.json", `{"id":1.5}`)
	b.sync()
	testbed.Equal(b.t, "rows after another engine's rewrite", b.ask(`print(sorted((r["id"], r["tags"], r["note"]) for r in table.scan().to_arrow().to_pylist()))`),
		"[(1.5, None, None), (2.0, ['b'], 'kept')]")

	b.ask(`table.update_schema().rename_column("id", "key").commit()`)
	b.load("3.json", `{"id":3}`)
	b.expectRefusal(`column "id" has been dropped, renamed or retyped`)

	b.ask("catalog.drop_table(table.name())")
	b.syncAndCompare()
}

func icebergExpiry(b icebergBed) {
	const commits = 9
	for n := range commits {
		b.load(fmt.Sprint(n, ".csv"), fmt.Sprintf("id,v\n%d,private\n", n))
		b.sync()
	}
	testbed.Equal(b.t, "files after a merge", len(b.dataFiles()), 2)
	b.load("0.csv", "id,v\n0,public\n")
	b.sync()
	testbed.Equal(b.t, "rows of the first snapshot", b.ask("print(len(table.scan(snapshot_id=table.snapshots()[0].snapshot_id).to_arrow()))"), "1")
	b.ask(`
prefix = f"{table.location()}/data/arrowfeed-{table.metadata.table_uuid}"
for name in "-1-FAILED", "-99-RUNNING":
    table.io.new_output(prefix + name + ".parquet").create().close()`)

	b.sync("--keep-snapshots", "0s")
	b.expectFeed(b.Bed, b.feed, b.feed)
	testbed.Equal(b.t, "snapshots", b.ask("print(len(table.snapshots()))"), "1")
	testbed.Equal(b.t, "stored data files, with that of a running commit", len(b.stored("data/")), len(b.dataFiles())+1)
	testbed.Contains(b.t, fmt.Sprint(b.stored("data/")), "RUNNING")
	testbed.Equal(b.t, "stored manifests, with their list", fmt.Sprint(len(b.stored("metadata/arrowfeed-"))), b.ask("print(len(table.current_snapshot().manifests(table.io)) + 1)"))

	b.load("1.csv", "id,v\n1,public\n")
	b.sync()
	b.ask("table.maintenance.expire_snapshots().by_id(table.snapshots()[0].snapshot_id).commit()")
	b.sync()
	testbed.Equal(b.t, "stored data files once another engine has expired a snapshot", len(b.stored("data/")), len(b.dataFiles())+1)
}

func icebergRaces(b icebergBed) {
	for round := range 2 {
		b.load("0.csv", fmt.Sprintf("id\n%d\n", round))
		b.load(fmt.Sprint(round+1, ".csv"), "id\n7\n")
		var syncs []*testbed.Process
		for range 3 {
			args := append([]string{"sync", "--config", b.File}, b.syncFlags("--table", "new.raced", "--keep-snapshots", "1ms")...)
			syncs = append(syncs, testbed.Start(b.t, testbed.Environment(testbed.MinIOUser), b.Binary, args...))
		}
		for _, sync := range syncs {
			testbed.Equal(b.t, "exit code", sync.ExitCode(b.t), 0)
		}
		b.expectFeed(b.Bed, "new.raced", b.feed)
	}
}
