package parse

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"arrowfeed/internal/parse/allowance"
	"arrowfeed/internal/parse/hungry"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// purse is an allowance.Source of so many bytes.
type purse struct {
	most    int64
	refusal error
	held    atomic.Int64
}

func (p *purse) Take(bytes int64) error {
	if p.held.Load()+bytes > p.most {
		return p.refusal
	}
	p.held.Add(bytes)
	return nil
}

func (p *purse) Give(bytes int64) { p.held.Add(-bytes) }

func (p *purse) Total() int64 { return 64 << 20 }

// readFrom counts a file's rows, and calls look after each batch.
func readFrom(p *purse, content []byte, o Options, feed schema.Schema, look func()) (rows int64, err error) {
	o.Memory, o.Copies, o.BatchBytes = p, func(BatchSize) int { return 0 }, 1<<20
	r, err := Open(bytes.NewReader(content), o)
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, r.Close()) }()
	if feed != nil {
		err = r.Adopt(feed)
	}
	for err == nil {
		look()
		_, err = r.Next()
	}
	if err != io.EOF {
		return 0, err
	}
	return r.Report().Rows, nil
}

func liveBytes() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestMemoryIsAskedFor(t *testing.T) {
	for _, file := range hungry.Files {
		t.Run(file.Name, func(t *testing.T) {
			content, o := file.Content(t), Options{Settings: file.Settings(t)}
			p := &purse{most: 1 << 40}
			runtime.GC() // pools last until a second collection
			before := liveBytes()
			var looks int
			var asked, live int64
			rows, err := readFrom(p, content, o, nil, func() {
				if looks++; looks <= 3 {
					asked, live = max(asked, p.held.Load()), max(live, liveBytes()-before)
				}
			})
			if err != nil || rows != file.Rows || live > asked*5/4 {
				t.Fatalf("got %d rows and %v; asked for %d KiB, and held %d", rows, err, asked>>10, live>>10)
			}

			later := errors.New("not now")
			for _, most := range []int64{0, asked / 8, asked / 2} {
				o.Threads = 2
				short := &purse{most: most, refusal: later}
				if rows, err := readFrom(short, content, o, nil, func() {}); !errors.Is(err, later) {
					t.Errorf("with %d bytes: got %d rows and %v, want the refusal", most, rows, err)
				}
			}
			if held := p.held.Load(); held != 0 {
				t.Errorf("%d bytes were not given back", held)
			}
		})
	}
}

func TestAPartThatDoesNotFitIsNotPassedOver(t *testing.T) {
	var archive bytes.Buffer
	members := zip.NewWriter(&archive)
	for name, content := range map[string][]byte{"a.csv": []byte("id,name\n1,a\n"), "b.csv.zst": hungry.Zstd(t, []byte("id,name\n2,b\n"), 27)} {
		member, _ := members.Create(name)
		_, _ = member.Write(content)
	}
	_ = members.Close()
	p := &purse{most: 32 << 20, refusal: &allowance.Exceeded{Total: 64 << 20, Needed: 130 << 20}}
	_, err := readFrom(p, archive.Bytes(), Options{}, nil, func() {})
	bad, isBad := errors.AsType[*report.Error](err)
	if want := "about 144 MiB or more, mostly for its zstd window, and `memory` is 64 MiB"; !isBad || !strings.Contains(bad.Cause, want) {
		t.Errorf("got %v, want a bad file with %q", err, want)
	}
}

func TestColumnsThatAFileLacksTakeNoMemoryForItsRows(t *testing.T) {
	const rows = 50_000
	var feed schema.Schema
	for i := range 600 {
		kind := []schema.Kind{schema.Int, schema.String, schema.Bool, schema.Date}[i%4]
		feed = append(feed, schema.Field{Name: fmt.Sprint("c", i), Type: schema.Type{Kind: kind}})
	}
	p := &purse{most: 16 << 20, refusal: errors.New("too much")}
	got, err := readFrom(p, []byte("c0,c4\n"+strings.Repeat("1,2\n", rows)), Options{}, feed, func() {})
	if got != rows || err != nil {
		t.Errorf("got %d rows and %v", got, err)
	}
}
