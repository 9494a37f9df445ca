package testbed

import (
	"cmp"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// Versioned is an S3 whose bucket keeps versions, numbered from 1 for each key. Its faults see a key as key@version.
type Versioned struct {
	*S3
	mu     sync.Mutex
	latest map[string]int
	// Unlisted refuses to list versions.
	Unlisted atomic.Bool
}

// NewVersioned starts a store, whose URL is for Options.S3.
func NewVersioned(t testing.TB) *Versioned {
	v := &Versioned{latest: map[string]int{}}
	v.S3 = NewS3(t, func(store http.Handler) *httptest.Server {
		return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Query().Has("versions") {
				v.list(w, r.URL.Query().Get("prefix"))
				return
			}
			if key, isObject := strings.CutPrefix(r.URL.Path, "/"+Bucket+"/"); isObject && key != "" {
				v.mu.Lock()
				version := cmp.Or(r.URL.Query().Get("versionId"), strconv.Itoa(v.latest[key]))
				v.mu.Unlock()
				r.URL.Path += "@" + version
				w.Header().Set("X-Amz-Version-Id", version)
			}
			store.ServeHTTP(w, r)
		}))
	})
	return v
}

// Add stores the next version of a key, and returns its ETag.
func (v *Versioned) Add(key string, content []byte) string {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.latest[key]++
	return v.Put(key+"@"+strconv.Itoa(v.latest[key]), content)
}

func (v *Versioned) list(w http.ResponseWriter, key string) {
	if v.Unlisted.Load() {
		w.WriteHeader(http.StatusForbidden)
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.S3.mu.Lock()
	defer v.S3.mu.Unlock()
	var versions strings.Builder
	for version := v.latest[key]; version > 0; version-- {
		o := v.objects[fmt.Sprint(key, "@", version)]
		fmt.Fprintf(&versions, "<Version><Key>%s</Key><VersionId>%d</VersionId><ETag>%s</ETag><Size>%d</Size></Version>", key, version, o.etag, o.size)
	}
	_, _ = fmt.Fprintf(w, "<ListVersionsResult>%s</ListVersionsResult>", versions.String()) // the client reports a cut answer
}
