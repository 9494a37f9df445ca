package iceberg

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	ice "github.com/apache/iceberg-go"
	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/config"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
	"arrowfeed/internal/testbed"
)

// rig is a catalog and a store, with no feed.
type rig struct {
	*testing.T
	catalog *restCatalog
	minio   *testbed.MinIO
	columns schema.Schema
}

func TestChanges(t *testing.T) {
	for _, setting := range testbed.Environment(testbed.MinIOUser) {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
	minio := testbed.NewMinIO(t)
	for name, test := range map[string]func(*rig){
		"the loser of a race has moved":      testRaces,
		"a lost answer doubles nothing":      testLostAnswers,
		"refusals are told from outages":     testRefusals,
		"a long text is within its bounds":   testLongTexts,
		"values follow their types":          testValues,
		"a correction reads few files":       testCorrections,
		"files and manifests do not pile up": testPiles,
		"restated rows replace the old":      testRestating,
	} {
		t.Run(name, func(t *testing.T) {
			test(&rig{T: t, catalog: newRESTCatalog(t), minio: minio, columns: columnsOf(t, `[{"name":"v","type":"int64"}]`)})
		})
	}
}

func columnsOf(t *testing.T, text string) (columns schema.Schema) {
	testbed.Must(t, json.Unmarshal([]byte(text), &columns))
	return columns
}

func (r *rig) open(properties ...string) *target {
	opened, err := Open(r.Context(), config.Config{S3: config.S3{Endpoint: r.minio.URL, PathStyle: true}},
		config.Table{Feed: "f", To: "iceberg+" + r.catalog.URL, Properties: append([]string{"token=" + catalogToken}, properties...)})
	testbed.Must(r, err)
	r.Cleanup(opened.Close)
	return opened.(*target)
}

func (r *rig) begin() table.Change {
	r.Helper()
	change, err := r.open().Begin(r.Context())
	testbed.Must(r, err)
	r.Cleanup(change.Rollback)
	return change
}

func (r *rig) state() table.State {
	return table.State{Format: table.StateFormat, Feed: "f", Columns: r.columns}
}

func (r *rig) record(rows string) arrow.Record {
	record, _, err := array.RecordFromJSON(memory.DefaultAllocator, r.columns.Arrow(), strings.NewReader(rows))
	testbed.Must(r, err)
	return record
}

func batchOf(source string, rows arrow.Record) table.Batches {
	return func(yield func(table.Batch, error) bool) {
		yield(table.Batch{Source: source, Generation: 1, FirstRow: 1, Rows: rows}, nil)
	}
}

// stage begins a change that gives each source the same rows.
func (r *rig) stage(rows arrow.Record, sources ...string) table.Change {
	r.Helper()
	change := r.begin()
	testbed.Must(r, change.Reshape(r.Context(), r.columns))
	for _, source := range sources {
		testbed.Must(r, change.Append(r.Context(), batchOf(source, rows)))
	}
	return change
}

func (r *rig) commit(change table.Change) {
	r.Helper()
	testbed.Must(r, change.Commit(r.Context(), r.state()))
}

func (r *rig) remove(source string) {
	r.Helper()
	change := r.begin()
	testbed.Must(r, change.Delete(r.Context(), []table.Load{{Source: source, Generation: 1}}))
	r.commit(change)
}

func (r *rig) version() *version {
	reader := r.open()
	loaded, err := reader.load(r.Context())
	testbed.Must(r, err)
	v, err := reader.open(reader.withSDK(r.Context()), loaded)
	testbed.Must(r, err)
	return v
}

func (r *rig) connected() *target {
	opened := r.open()
	_, err := opened.load(r.Context())
	testbed.Must(r, err)
	return opened
}

func (r *rig) files() (files []dataFile) {
	manifests, err := new(manifestCache).current(r.version())
	testbed.Must(r, err)
	for _, m := range manifests {
		files = append(files, m.files...)
	}
	return files
}

// values reads a column with the library's own scanner.
func (r *rig) values(column string) string {
	r.Helper()
	_, batches, err := r.version().Scan(icetable.WithSelectedFields(column)).ToArrowRecords(r.open().withSDK(r.Context()))
	testbed.Must(r, err)
	var values []string
	for batch, err := range batches {
		testbed.Must(r, err)
		for row := range int(batch.NumRows()) {
			values = append(values, batch.Column(0).ValueStr(row))
		}
	}
	slices.Sort(values)
	return strings.Join(values, " ")
}

func testRaces(r *rig) {
	one := r.record(`[{"v":1}]`)
	late, first, second := r.begin(), r.stage(one, "a"), r.stage(one, "a")
	killed := second.(*change).draft.places.NewDataLocation(second.(*change).draft.newName("parquet"))
	testbed.Must(r, r.version().store.WriteFile(killed, nil))
	r.commit(first)
	testbed.Equal(r, "creating it again", late.Reshape(r.Context(), r.columns), table.ErrMoved)
	testbed.Equal(r, "a second first commit", second.Commit(r.Context(), r.state()), table.ErrMoved)
	second.Rollback()
	testbed.Equal(r, "stored data files", len(r.minio.Keys("f/data/arrowfeed-"+r.version().Metadata().TableUUID().String())), 1)

	first, second = r.begin(), r.begin()
	r.commit(first)
	testbed.Equal(r, "a commit of no rows", second.Commit(r.Context(), r.state()), table.ErrMoved)
	testbed.Equal(r, "rows", r.values("v"), "1")

	overtaken, v := r.begin(), r.version()
	rollBack := icetable.NewSetSnapshotRefUpdate(icetable.MainBranch, *v.CurrentSnapshot().ParentSnapshotID, icetable.BranchRef, 0, 0, 0)
	testbed.Must(r, r.connected().update(r.Context(), v, rollBack))
	testbed.Equal(r, "a commit after a rollback", overtaken.Commit(r.Context(), r.state()), table.ErrMoved)
}

func testLostAnswers(r *rig) {
	change := r.stage(r.record(`[{"v":1}]`), "a")
	r.catalog.set(func() { r.catalog.loseAnswer = true })
	r.commit(change)
	change.Rollback()

	change = r.stage(r.record(`[{"v":2}]`), "b")
	r.catalog.set(func() { r.catalog.loseAnswer, r.catalog.stayDown = true, true })
	err := change.Commit(r.Context(), r.state())
	testbed.Equal(r, "an outage", err != nil && !isRefusal(err), true)
	change.Rollback()
	r.catalog.set(func() { r.catalog.down = false })
	testbed.Equal(r, "rows", r.values("v"), "1 2")
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[table.Refusal](err)
	return refused
}

func testRefusals(r *rig) {
	_, err := r.open("token=mistyped").Begin(r.Context())
	testbed.Equal(r, "a wrong token is refused", isRefusal(err), true)
	testbed.Contains(r, err.Error(), "who is Bearer ***")

	r.commit(r.stage(r.record(`[{"v":1}]`), "a"))
	_, err = r.open("s3.access-key-id=stranger", "s3.secret-access-key=mistyped").Begin(r.Context())
	testbed.Equal(r, "a wrong key is refused", isRefusal(err), true)

	r.catalog.set(func() { r.catalog.down = true })
	_, err = r.open().Begin(r.Context())
	testbed.Equal(r, "an outage", err != nil && !isRefusal(err), true)
}

func testValues(r *rig) {
	const columns = `[{"name":"d","type":%q},{"name":"t","type":%q},
		{"name":"l","type":"list","fields":[{"name":"item","type":"struct","fields":[{"name":"n","type":%q}]}]}]`
	r.columns = columnsOf(r.T, fmt.Sprintf(columns, "decimal(4,2)", "timestamp[ns]", "int64"))
	rows := r.record(`[{"l":[{"n":9}]},{"d":"1.25","t":"2024-03-01T10:00:00.000000001","l":[null,{"n":1}]},{"d":"-2.50"}]`)
	r.commit(r.stage(rows.NewSlice(1, 3), "a", "b", "c"))
	before := r.files()

	r.columns = columnsOf(r.T, fmt.Sprintf(columns, "decimal(20,2)", "timestamp[ns]", "int64"))
	r.commit(r.stage(nil))
	testbed.Equal(r, "files after a promotion", r.files(), before)
	r.remove("a")
	r.remove("c")
	testbed.Equal(r, "decimals", r.values("d"), "-2.5 1.25")

	r.columns = columnsOf(r.T, fmt.Sprintf(columns, "decimal(20,3)", "string", "bool"))
	r.commit(r.stage(nil))
	testbed.Equal(r, "decimals of another scale", r.values("d"), "-2.5 1.25")
	testbed.Equal(r, "nanoseconds as text", r.values("t"), "(null) 2024-03-01T10:00:00.000000001")
	testbed.Equal(r, "lists", strings.Count(r.values("l"), "(null)"), 1)
	testbed.Equal(r, "unstored values", strings.Contains(r.values(schema.Rescued), "unstored"), false)
}

func testCorrections(r *rig) {
	const folder = "s3://landing/a/folder/that/is/longer/than/a/bound/"
	r.columns = columnsOf(r.T, `[{"name":"v","type":"string"}]`)
	large := r.record(`[` + strings.Repeat(`{"v":"`+strings.Repeat("x", 1<<10)+`"},`, 1<<10) + `{}]`)
	var sources []string
	for n := range 80 {
		sources = append(sources, fmt.Sprintf("%s%02d", folder, n))
	}
	r.commit(r.stage(large, sources...))
	files := r.files()
	testbed.Equal(r, "files", len(files), 3)
	for _, other := range []dataFile{files[0], files[2]} {
		testbed.Must(r, r.version().store.Remove(other.path))
	}
	r.remove(folder + "40")
	testbed.Equal(r, "rows", r.version().state.Rows, 79*large.NumRows())

	manifests, err := r.version().CurrentSnapshot().Manifests(r.version().store)
	testbed.Must(r, err)
	for entry, err := range manifests[0].Entries(r.version().store, false) {
		testbed.Must(r, err)
		testbed.Equal(r, "whether a file's bounds are gone", len(entry.DataFile().LowerBoundValues()) == 0, entry.DataFile().FilePath() == files[1].path)
	}
}

func testLongTexts(r *rig) {
	r.columns = columnsOf(r.T, `[{"name":"v","type":"string"}]`)
	change := r.stage(r.record(`[{"v":"`+strings.Repeat("z", 1<<20)+`"}]`), slices.Repeat([]string{"a"}, groupBytes>>20)...)
	testbed.Must(r, change.Append(r.Context(), batchOf("a", r.record(`[{"v":"a"}]`))))
	r.commit(change)
	found, err := r.version().Scan(icetable.WithRowFilter(ice.GreaterThan(ice.Reference("v"), "y"))).PlanFiles(r.open().withSDK(r.Context()))
	testbed.Must(r, err)
	testbed.Equal(r, "files that may hold it", len(found), 1)
}

func testPiles(r *rig) {
	const commits = 20
	for n := range commits {
		r.commit(r.stage(r.record(fmt.Sprintf(`[{"v":%d}]`, n)), fmt.Sprint(n)))
	}
	v := r.version()
	manifests, err := v.CurrentSnapshot().Manifests(v.store)
	testbed.Must(r, err)
	testbed.Equal(r, "few files and manifests", len(r.files()) < mergeAt && len(manifests) <= mostSmallManifests, true)
	testbed.Equal(r, "different values", len(slices.Compact(strings.Fields(r.values("v")))), commits)
	testbed.Equal(r, "rows", v.state.Rows, commits)
}

func testRestating(r *rig) {
	r.commit(r.stage(r.record(`[{"v":1}]`), "a", "b"))
	r.columns = columnsOf(r.T, `[{"name":"v","type":"string"}]`)
	change := r.stage(nil)
	testbed.Must(r, change.Restate(r.Context(), batchOf("a", r.record(`[{"v":"001"}]`))))
	r.commit(change)
	testbed.Equal(r, "rows", r.values("v"), "001 1")
}

func TestDueSnapshots(t *testing.T) {
	now := time.Now()
	agedBy := func(ages ...time.Duration) (all []icetable.Snapshot) {
		for i, age := range ages {
			all = append(all, icetable.Snapshot{SnapshotID: int64(i), SequenceNumber: int64(i), TimestampMs: now.Add(-age).UnixMilli()})
		}
		return all
	}
	many := func(age time.Duration) []icetable.Snapshot {
		return agedBy(slices.Repeat([]time.Duration{age}, mostSnapshots+3)...)
	}
	const day = 24 * time.Hour
	for name, test := range map[string]struct {
		all    []icetable.Snapshot
		tagged map[int64]bool
		want   int
	}{
		"the last stays":                {all: agedBy(9*day, 8*day), want: 1},
		"an old one was current lately": {all: agedBy(9*day, time.Hour)},
		"a tag keeps one":               {all: agedBy(9*day, 8*day), tagged: map[int64]bool{0: true}},
		"too many":                      {all: many(time.Hour), want: 3},
		"too many, but queries may run": {all: many(time.Minute)},
	} {
		testbed.Equal(t, name, len(dueSnapshots(test.all, test.tagged, 7*day, now)), test.want)
	}
}
