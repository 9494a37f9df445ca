package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"arrowfeed/internal/testbed"
)

var theKey = Ref{Bucket: testbed.Bucket, Key: "key"}

// asked is a request, with the content that it is for and the number of GETs before it.
type asked struct {
	testbed.Request
	content []byte
	earlier int32
}

func (a asked) isHead() bool { return a.Method == http.MethodHead }

// stored stands for the compressed form of the content.
func (a asked) stored() []byte { return bytes.Repeat([]byte("z"), len(a.content)/2+20) }

var oddStores = map[string]func(asked) testbed.Fault{
	"no length":            func(asked) testbed.Fault { return testbed.Fault{NoLength: true} },
	"no length, no ranges": func(asked) testbed.Fault { return testbed.Fault{NoLength: true, IgnoreRange: true} },
	"weak ETags":           func(asked) testbed.Fault { return testbed.Fault{WeakETag: true} },
	"no ranges, and a cut": func(a asked) testbed.Fault {
		return testbed.Fault{IgnoreRange: true, Cut: a.earlier == 0, After: len(a.content) / 2}
	},
	"no length, no ranges, and cuts": func(a asked) testbed.Fault {
		return testbed.Fault{NoLength: true, IgnoreRange: true, Cut: a.earlier%4 == 0, After: len(a.content) / 2}
	},
	"HEAD says 0": func(a asked) testbed.Fault {
		if a.isHead() {
			return testbed.Fault{Instead: []byte{}}
		}
		return testbed.Fault{}
	},
	"a cut body ends neatly": func(a asked) testbed.Fault {
		if a.earlier == 0 && !a.isHead() {
			return testbed.Fault{NoLength: true, Instead: a.content[:len(a.content)/2]}
		}
		return testbed.Fault{NoLength: true, IgnoreRange: true}
	},
	"decompresses whatever the range": func(a asked) testbed.Fault {
		if a.isHead() {
			return testbed.Fault{Instead: a.stored(), Encoding: "gzip"}
		}
		return testbed.Fault{NoLength: true, IgnoreRange: true, WeakETag: true}
	},
	"decompresses all but ranges": func(a asked) testbed.Fault {
		if a.isHead() || a.Range != "" {
			return testbed.Fault{Instead: a.stored(), Encoding: "gzip"}
		}
		return testbed.Fault{NoLength: true}
	},
}

func TestOddStoresGiveTheWholeObject(t *testing.T) {
	for name, answer := range oddStores {
		for _, size := range []int{0, 100, startBytes, 3 << 20} {
			t.Run(fmt.Sprint(name, "/", size), func(t *testing.T) {
				server, content, store := newStore(t, size, 5*time.Second, 0)
				var gets atomic.Int32
				server.Misbehave(func(r testbed.Request) testbed.Fault {
					if r.Method == http.MethodGet {
						defer gets.Add(1)
					}
					return answer(asked{r, content, gets.Load()})
				})
				info, err := store.Stat(t.Context(), theKey)
				testbed.Must(t, err)
				if info.Size == 0 && size > 0 {
					t.Error("Stat takes the object for empty")
				}
				gets.Store(0)
				expectContent(t, store, info.Ref, content)
			})
		}
	}
}

func expectContent(t *testing.T, store *Store, ref Ref, content []byte) {
	t.Helper()
	reader, err := store.Open(t.Context(), ref)
	testbed.Must(t, err)
	defer func() { testbed.Must(t, reader.Close()) }()
	testbed.Equal(t, "what was opened", reader.Info, Info{ref, int64(len(content))})
	streamed, err := io.ReadAll(reader)
	testbed.Must(t, err)
	from := len(content) / 3
	ranged, err := io.ReadAll(io.NewSectionReader(reader, int64(from), min(reader.Size, 2000)))
	testbed.Must(t, err)
	if !bytes.Equal(streamed, content) || !bytes.Equal(ranged, content[from:min(from+2000, len(content))]) {
		t.Errorf("read %d of %d bytes and a range of %d, or the wrong ones", len(streamed), len(content), len(ranged))
	}
}

func TestBodyThatAlwaysEndsShortOfItsStatedSizeIsUnavailable(t *testing.T) {
	server, content, store := newStore(t, 1000, 200*time.Millisecond, 0)
	server.Misbehave(func(r testbed.Request) testbed.Fault {
		if r.Method == http.MethodGet {
			return testbed.Fault{NoLength: true, IgnoreRange: true, Instead: content[:500]}
		}
		return testbed.Fault{}
	})
	_, err := store.Open(t.Context(), theKey)
	if _, unavailable := errors.AsType[*UnavailableError](err); !unavailable {
		t.Errorf("got %v", err)
	}
}

func TestObjectWithRangesIsNotCopiedForItsSize(t *testing.T) {
	server, _, store := newStore(t, 1<<20, 5*time.Second, 0)
	server.Misbehave(func(testbed.Request) testbed.Fault { return testbed.Fault{NoLength: true} })
	reader, err := store.Open(t.Context(), theKey)
	testbed.Must(t, err)
	testbed.Equal(t, "copy", reader.copied, nil)
	testbed.Must(t, reader.Close())
}

func TestAcceptEncodingIsNotSigned(t *testing.T) {
	server, content, store := newStore(t, 10, 5*time.Second, 0)
	info, err := store.Stat(t.Context(), theKey)
	testbed.Must(t, err)
	expectContent(t, store, info.Ref, content)
	for _, request := range server.Requests("", "") {
		if request.Signed == "" || strings.Contains(request.Signed, "accept-encoding") {
			t.Errorf("%s signs %q", request.Method, request.Signed)
		}
	}
}
