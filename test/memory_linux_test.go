package test

import (
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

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

			status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", w.Command.Process.Pid)))
			_, peak, _ := strings.Cut(string(status), "VmHWM:")
			var kibibytes int
			must(fmt.Sscan(peak, &kibibytes))
			t.Logf("%d x %d MB in %s and %d requests; peak memory %d MiB", shape.objects, shape.megabytes, took, len(b.S3.Requests("", "")), kibibytes>>10)
			if kibibytes > 256<<10 {
				t.Error("the worker went over 256 MiB")
			}
		})
	}
}
