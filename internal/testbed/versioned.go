package testbed

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"
)

// Versioned is an S3 whose bucket keeps versions, numbered from 1 for each key. Its faults see a key as key@version.
type Versioned struct {
	*S3
	mu     sync.Mutex
	latest map[string]int
}

// NewVersioned starts a store, whose URL is for Options.S3.
func NewVersioned(t testing.TB) *Versioned {
	v := &Versioned{latest: map[string]int{}}
	v.S3 = NewS3(t, func(store http.Handler) *httptest.Server {
		return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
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
