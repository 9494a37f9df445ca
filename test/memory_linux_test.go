package test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"arrowfeed/internal/parse/hungry"
	"arrowfeed/internal/testbed"
)

var objectMegabytes = flag.Int64("object-mb", 400, "the size of the object in TestMemoryStaysFlat")

// repeated is a header, then the same rows over and over.
type repeated struct{ header, rows []byte }

func (r repeated) ReadAt(p []byte, at int64) (n int, _ error) {
	for n < len(p) {
		if offset := at + int64(n) - int64(len(r.header)); offset < 0 {
			n += copy(p[n:], r.header[at+int64(n):])
		} else {
			n += copy(p[n:], r.rows[offset%int64(len(r.rows)):])
		}
	}
	return n, nil
}

func peakKibibytes(w *testbed.Worker) (kibibytes int) {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", w.Command.Process.Pid)))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	must(fmt.Sscan(peak, &kibibytes))
	return kibibytes
}

func TestMemoryStaysFlat(t *testing.T) {
	t.Parallel()
	header := testbed.Table(0, 0, 0)
	content := repeated{header, big()[len(header):]}
	for name, shape := range map[string]struct {
		objects, megabytes int64
		pause              time.Duration
	}{
		"one large object":                   {1, *objectMegabytes, 0},
		"one large object, slow connections": {1, *objectMegabytes, time.Millisecond},
		"many objects at once":               {40, 15, time.Millisecond},
	} {
		t.Run(name, func(t *testing.T) {
			b := testbed.New(t, testbed.Options{AckWait: time.Minute, Config: "concurrency: 64"})
			b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: shape.pause} })
			w := b.Worker()
			repeats := shape.megabytes*1e6/int64(len(content.rows)) + 1
			for i := range shape.objects {
				b.S3.PutLarge(fmt.Sprint(i), content, int64(len(header))+repeats*int64(len(content.rows)), "large")
				b.Announce(fmt.Sprint(i))
			}
			took := b.Settle()
			testbed.Equal(t, "rows", w.Metric(`arrowfeed_rows_total{feed="default"}`), float64(shape.objects*repeats*bigRows))

			kibibytes := peakKibibytes(w)
			t.Logf("%d x %d MB in %s and %d requests; peak memory %d MiB", shape.objects, shape.megabytes, took, len(b.S3.Requests("", "")), kibibytes>>10)
			if kibibytes > 256<<10 {
				t.Error("the worker went over 256 MiB")
			}
		})
	}
}

// The least `memory` that can be set, and its cap.
const leastMemory, leastCapKibibytes = "memory: 64MiB\n", 80 << 10

func TestMemoryStaysFlatWithHungryFiles(t *testing.T) {
	t.Parallel()
	const copies = 6
	var feeds, parsers string
	for i, file := range hungry.Files {
		feeds += fmt.Sprintf("- {name: f%d, match: f%[1]d/*, parser: p%[1]d}\n", i)
		parsers += fmt.Sprintf("  p%d: %s\n", i, file.Parser)
	}
	b := testbed.New(t, testbed.Options{MaxPayload: 8 << 20, AckWait: time.Minute, Config: leastMemory + "feeds:\n" + feeds + "parsers:\n" + parsers})
	w := b.Worker()
	for i, file := range hungry.Files {
		content := file.Content(t)
		for n := range copies {
			b.Upload(fmt.Sprintf("f%d/%d", i, n), content)
		}
		b.Settle()
		testbed.Equal(t, "rows of "+file.Name, w.Metric(fmt.Sprintf(`arrowfeed_rows_total{feed="f%d"}`, i)), float64(copies*file.Rows))
		peak := peakKibibytes(w)
		t.Logf("%d MiB after %s", peak>>10, file.Name)
		if peak > leastCapKibibytes {
			t.Fatalf("the worker reached %d MiB with %s", peak>>10, file.Name)
		}
	}
	testbed.Equal(t, "dead letters", len(b.Letters()), 0)
}

func TestAFileThatCannotFitAloneNamesMemory(t *testing.T) {
	b := newBed(t, testbed.Options{Config: leastMemory})
	b.Worker()
	b.Upload("large", hungry.Zstd(t, testbed.Table(0, 10, 0), 27))
	b.Upload("small", testbed.Table(0, 10, 0))
	b.Settle()
	letters := b.Letters()
	testbed.Equal(t, "dead letters", len(letters), 1)
	testbed.Contains(t, letters[0].Reason, "zstd window", "`memory` is 64 MiB")
}

func TestLoadsThatGiveTheirMemoryBackGoOnFromTheirLastRow(t *testing.T) {
	const files, rows = 3, 60_000
	b := newBed(t, testbed.Options{Config: "memory: 128MiB", AckWait: time.Minute})
	b.S3.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{Pause: time.Millisecond} })
	b.Worker().Kill() // it has made the streams
	whole := testbed.Table(0, rows, 0)
	late := len(whole) - 1000
	wanted := map[string]int{}
	for i := range files {
		b.Upload(fmt.Sprint(i), append(hungry.Zstd(t, whole[:late], 10), hungry.Zstd(t, whole[late:], 26)...))
		wanted[fmt.Sprint(i)] = rows
	}
	b.Worker()
	b.Settle()
	b.ExpectOnce(wanted)
	if gets := len(b.S3.Requests("GET", "")); gets <= files {
		t.Errorf("no load began again: there were %d requests", gets)
	}
}
