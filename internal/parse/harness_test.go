package parse

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/ipc"

	"arrowfeed/internal/cli/render"
	"arrowfeed/internal/config/decode"
	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/schema/conform"
)

// outcome is a whole parse, under its final schema.
type outcome struct {
	schema  schema.Schema
	rows    []string // cells joined by |, and then _rescued if it is not null
	json    []string
	lines   []int64
	notices []string
	err     error
}

func (o outcome) columns() string {
	described := make([]string, len(o.schema))
	for i, f := range o.schema {
		described[i] = f.Name + " " + f.TypeName()
		if f.UnitOrSign() != "" {
			described[i] += " (" + f.UnitOrSign() + ")"
		}
	}
	return strings.Join(described, ", ")
}

func (o outcome) String() string {
	if o.err != nil {
		return "error: " + o.err.Error()
	}
	return fmt.Sprintf("%s\n%s\nlines %v\n%s", o.columns(), strings.Join(o.rows, "\n"), o.lines, strings.Join(o.notices, "\n"))
}

func optionsFor(t testing.TB, set ...string) Options {
	t.Helper()
	parser, err := decode.Set(settings.Parser{}, set)
	if err != nil {
		t.Fatal(err)
	}
	return Options{Settings: parser, Key: "site/north/log.csv", Origins: true}
}

// stored passes a batch through the IPC format, which also frees it from the reader's memory.
func stored(t testing.TB, batch arrow.Record) arrow.Record {
	t.Helper()
	var buffer bytes.Buffer
	if err := ipc.NewWriter(&buffer, ipc.WithSchema(batch.Schema())).Write(batch); err != nil {
		t.Fatal(err)
	}
	reader, err := ipc.NewReader(&buffer)
	if err != nil || !reader.Next() {
		t.Fatalf("the batch cannot be read back: %v", errors.Join(err, reader.Err()))
	}
	return reader.Record()
}

// load parses a file, as a member of a feed if there is one.
func load(t testing.TB, src io.Reader, options Options, feed *schema.Memory) (o outcome, batches []arrow.Record) {
	t.Helper()
	if feed != nil {
		options.Feed = *feed
	}
	r, err := Open(src, options)
	if err != nil {
		return outcome{err: err}, nil
	}
	defer func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	}()
	if feed != nil {
		err = mergeInto(feed, r)
	}
	if feed != nil && err == nil {
		err = r.Adopt(feed.Columns)
	}
	for err == nil {
		var batch arrow.Record
		if batch, err = r.Next(); err != nil {
			break
		}
		batches = append(batches, stored(t, batch))
		for _, origin := range r.Origins() {
			o.lines = append(o.lines, origin.Line)
		}
		if feed != nil {
			err = mergeInto(feed, r)
		}
	}
	for _, notice := range r.Report().Notices { // a failed load has a report too
		o.notices = append(o.notices, string(notice.Level)+": "+notice.Text)
	}
	if err != io.EOF {
		return outcome{err: err}, nil
	}
	o.schema = r.Schema()
	o.addRows(t, batches)
	if rows := r.Report().Rows; rows != int64(len(o.rows)) || len(o.lines) != len(o.rows) {
		t.Fatalf("%d rows came out, with %d origins, and the report says %d", len(o.rows), len(o.lines), rows)
	}
	return o, batches
}

func mergeInto(feed *schema.Memory, r *Reader) error {
	merged, _, err := schema.Merge(feed.Columns, r.Schema())
	if err == nil {
		*feed = schema.Memory{Columns: merged, Layout: feed.Layout.With(r.Layout())}
	}
	return err
}

func (o *outcome) addRows(t testing.TB, batches []arrow.Record) {
	t.Helper()
	for _, batch := range batches {
		batch, err := conform.Record(batch, o.schema)
		if err != nil {
			t.Fatal(err)
		}
		cells := render.Cells(batch)
		object := celltext.Objects(batch.Schema().Fields(), batch.Columns())
		for row := range int(batch.NumRows()) {
			texts := cells(row)
			if texts[len(texts)-1] == render.Null {
				texts = texts[:len(texts)-1]
			}
			o.rows = append(o.rows, strings.Join(texts, "|"))
			o.json = append(o.json, string(object(nil, row)))
		}
	}
}

// everyWay parses a file by each path and size that must not matter, and returns the one outcome.
func everyWay(t testing.TB, file string, options Options) outcome {
	t.Helper()
	want, _ := load(t, strings.NewReader(file), options, nil)
	if _, bad := errors.AsType[*report.Error](want.err); want.err != nil && !bad {
		t.Fatalf("the error does not blame the file: %v", want.err)
	}
	vector := simd.Vector
	defer func() { simd.Vector = vector }()
	for name, change := range map[string]func(*Options, *io.Reader){
		"pure Go":        func(*Options, *io.Reader) { simd.Vector = false },
		"splitter alone": func(o *Options, _ *io.Reader) { o.tuning.careful = true },
		"byte reads":     func(_ *Options, src *io.Reader) { *src = iotest.OneByteReader(*src) },
		"small batches":  func(o *Options, _ *io.Reader) { o.BatchBytes = 1 },
		"threads": func(o *Options, src *io.Reader) {
			o.Threads = 2
			*src = iotest.DataErrReader(*src)
		},
	} {
		changed := options
		src := io.Reader(strings.NewReader(file))
		simd.Vector = vector
		change(&changed, &src)
		if got, _ := load(t, src, changed, nil); got.String() != want.String() {
			t.Fatalf("with %s, %s gives\n%s", name, report.Excerpt(file), difference(got.String(), want.String()))
		}
	}
	return want
}

func difference(got, want string) string {
	gotLines := append(strings.Split(got, "\n"), "(end)")
	wantLines := append(strings.Split(want, "\n"), "(end)")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			return fmt.Sprintf("%.2000s\nand not\n%.2000s\nat item %d", gotLines[i], wantLines[i], i)
		}
	}
	return ""
}

// example is a file and what it must give.
type example struct {
	name, file string
	set        []string
	// sample, unless 0, is how many bytes of rows decide the types.
	sample  int
	columns string
	// rows are compared whole, unless one ends in … and then only up to that.
	rows []string
	// notice and fails are parts of a notice and of the error. notice is "none" if there must be no notice.
	notice, fails string
}

func check(t *testing.T, examples []example) {
	t.Helper()
	for _, e := range examples {
		t.Run(e.name, func(t *testing.T) {
			options := optionsFor(t, e.set...)
			options.tuning.Sizes = cells.Sizes{Sample: e.sample, Block: 7}
			e.verify(t, everyWay(t, e.file, options))
		})
	}
}

func (e example) verify(t *testing.T, got outcome) {
	t.Helper()
	if e.fails != "" || got.err != nil {
		if e.fails == "" || got.err == nil || !strings.Contains(got.err.Error(), e.fails) {
			t.Fatalf("want the error %q, got\n%s", e.fails, got)
		}
		return
	}
	sameRow := func(got, want string) bool {
		start, cut := strings.CutSuffix(want, "…")
		return got == want || cut && strings.HasPrefix(got, start)
	}
	sameColumns := e.columns == "" || got.columns() == e.columns
	if !sameColumns || !slices.EqualFunc(got.rows, e.rows, sameRow) || !e.isNoticed(got.notices) {
		t.Errorf("got\n%s\nwant\n%s\n%s\n%s", got, e.columns, strings.Join(e.rows, "\n"), e.notice)
	}
}

func (e example) isNoticed(notices []string) bool {
	if e.notice == "none" {
		return len(notices) == 0
	}
	return strings.Contains(strings.Join(notices, "\n"), e.notice)
}

func list(items ...string) []string { return items }
