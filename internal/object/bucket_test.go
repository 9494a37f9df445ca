package object

import (
	"encoding/base64"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"arrowfeed/internal/retry"
)

func TestEachBucketGetsItsRegionItsPayerAndItsKey(t *testing.T) {
	key := base64.StdEncoding.EncodeToString(make([]byte, 32))
	var redirects atomic.Int64
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		signature := r.Header.Get("Authorization")
		isFar := strings.HasPrefix(r.URL.Path, "/far")
		pays := strings.Contains(signature, "x-amz-request-payer")
		hasKey := r.Header.Get("X-Amz-Server-Side-Encryption-Customer-Key-Md5") == "cLyPS3KoaSFGi/joRB3OUQ=="
		switch {
		case isFar && !strings.Contains(signature, "/ap-south-1/"):
			redirects.Add(1)
			w.Header().Set("X-Amz-Bucket-Region", "ap-south-1")
			w.WriteHeader(http.StatusMovedPermanently)
		case pays != isFar, hasKey != strings.HasSuffix(r.URL.Path, "far/a"):
			w.WriteHeader(http.StatusForbidden)
		default:
			w.Header().Set("ETag", "e")
			_, _ = io.WriteString(w, "<Listing/>")
		}
	}))
	defer server.Close()
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_ACCESS_KEY_ID", "tests")
	t.Setenv("AWS_SECRET_ACCESS_KEY", "tests")
	store, err := NewStore(t.Context(), Options{
		Endpoint: server.URL, Region: "us-east-1", PathStyle: true, StallTimeout: 5 * time.Second,
		Buckets: map[string]BucketOptions{"far": {RequesterPays: true, CustomerKey: key}},
	}, retry.Brief(), 0)
	if err != nil {
		t.Fatal(err)
	}
	for _, bucket := range []string{"far", "near"} {
		ref := Ref{Bucket: bucket, Key: "a"}
		if _, err := store.Stat(t.Context(), ref); err != nil || !store.Readable(t.Context(), ref) {
			t.Errorf("%s cannot be read: %v", bucket, err)
		}
		for _, err := range store.List(t.Context(), bucket, "") {
			if err != nil {
				t.Errorf("%s cannot be listed: %v", bucket, err)
			}
		}
	}
	if redirects.Load() != 1 {
		t.Errorf("the region was learned %d times", redirects.Load())
	}
}
