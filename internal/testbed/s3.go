package testbed

import (
	"bytes"
	"crypto/md5"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// Bucket is the one bucket that S3 holds.
const Bucket = "landing"

// Request is a request for an object.
type Request struct {
	Method, Bucket, Key, Range string
	// Worker is the access key, which tells workers apart.
	Worker string
	// Signed lists the headers that the signature covers.
	Signed string
}

// Fault is how to answer a request. The zero Fault answers well.
type Fault struct {
	// Status and Code, when set, are the whole answer.
	Status int
	Code   string
	// IgnoreRange serves the whole object, NoLength leaves out Content-Length, and WeakETag marks the ETag as weak.
	IgnoreRange, NoLength, WeakETag bool
	// Instead, when set, is served under the object's ETag, and Encoding is the Content-Encoding.
	Instead  []byte
	Encoding string
	// Pause comes before each 32 KiB of the body, or before each Piece of so many bytes.
	Pause time.Duration
	Piece int
	// After that many bytes of the body, Cut drops the connection, and Hold keeps silent until it is closed.
	After int
	Cut   bool
	Hold  <-chan struct{}
}

type s3Object struct {
	content  io.ReaderAt
	size     int64
	etag     string
	modified time.Time
}

// S3 is an object store that can refuse, slow, cut or stall any request.
type S3 struct {
	*httptest.Server
	mu       sync.Mutex
	objects  map[string]s3Object
	requests []Request
	fault    func(Request) Fault
}

// NewS3 starts a store, by httptest.NewServer or httptest.NewTLSServer.
func NewS3(t testing.TB, start func(http.Handler) *httptest.Server) *S3 {
	s := &S3{objects: map[string]s3Object{}}
	s.Server = start(s)
	t.Cleanup(func() {
		s.CloseClientConnections()
		s.Close()
	})
	return s
}

// Put stores an object, and returns its ETag.
func (s *S3) Put(key string, content []byte) string {
	etag := fmt.Sprintf("%x", md5.Sum(content))
	s.PutLarge(key, bytes.NewReader(content), int64(len(content)), etag)
	return etag
}

// PutLarge stores an object that is made up as it is read.
func (s *S3) PutLarge(key string, content io.ReaderAt, size int64, etag string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.objects[key] = s3Object{content, size, `"` + etag + `"`, time.Now().UTC()}
}

// Delete removes an object.
func (s *S3) Delete(key string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.objects, key)
}

// Misbehave decides the answer to every later request. Nil ends that.
func (s *S3) Misbehave(fault func(Request) Fault) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Requests lists the requests so far with a method for a key. An empty argument matches any.
func (s *S3) Requests(method, key string) []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.requests), func(r Request) bool {
		otherMethod := method != "" && r.Method != method
		otherKey := key != "" && r.Key != key
		return otherMethod || otherKey
	})
}

func (s *S3) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	request := Request{Method: r.Method, Range: r.Header.Get("Range")}
	request.Bucket, request.Key, _ = strings.Cut(r.URL.Path[1:], "/")
	_, credential, _ := strings.Cut(r.Header.Get("Authorization"), "Credential=")
	request.Worker, _, _ = strings.Cut(credential, "/")
	_, signed, _ := strings.Cut(credential, "SignedHeaders=")
	request.Signed, _, _ = strings.Cut(signed, ",")
	s.mu.Lock()
	s.requests = append(s.requests, request)
	decide := s.fault
	s.mu.Unlock()
	var fault Fault
	if decide != nil {
		fault = decide(request)
	}
	s.mu.Lock()
	object, exists := s.objects[request.Key]
	s.mu.Unlock()

	switch {
	case fault.Status != 0:
		refuse(w, fault.Status, fault.Code)
	case request.Bucket != Bucket:
		refuse(w, http.StatusNotFound, "NoSuchBucket")
	case request.Key == "":
		s.list(w, r.URL.Query().Get("prefix"), r.URL.Query().Get("continuation-token"))
	case !exists:
		refuse(w, http.StatusNotFound, "NoSuchKey")
	default:
		object.serve(w, r, fault)
	}
}

func (o s3Object) serve(w http.ResponseWriter, r *http.Request, fault Fault) {
	if fault.IgnoreRange {
		r.Header.Del("Range")
	}
	if fault.WeakETag {
		o.etag = "W/" + o.etag
	}
	if fault.Instead != nil {
		o.content = bytes.NewReader(fault.Instead)
		o.size = int64(len(fault.Instead))
	}
	w.Header().Set("ETag", o.etag)
	w.Header().Set("Content-Type", "application/octet-stream")
	body := &faultyBody{ResponseWriter: w, Fault: fault, gone: r.Context().Done()}
	http.ServeContent(body, r, "", time.Time{}, io.NewSectionReader(o.content, 0, o.size))
}

func refuse(w http.ResponseWriter, status int, code string) {
	w.WriteHeader(status)
	_, _ = fmt.Fprintf(w, "<Error><Code>%s</Code></Error>", code)
}

func (s *S3) list(w io.Writer, prefix, after string) {
	const pageSize = 4 // so that every test pages
	type listed struct {
		Key, ETag    string
		Size         int64
		LastModified time.Time
	}
	var page struct {
		XMLName               xml.Name `xml:"ListBucketResult"`
		IsTruncated           bool
		NextContinuationToken string `xml:",omitempty"`
		Contents              []listed
	}
	s.mu.Lock()
	for _, key := range slices.Sorted(maps.Keys(s.objects)) {
		if !strings.HasPrefix(key, prefix) || key <= after {
			continue
		}
		if len(page.Contents) == pageSize {
			page.IsTruncated = true
			page.NextContinuationToken = page.Contents[pageSize-1].Key
			break
		}
		page.Contents = append(page.Contents, listed{key, s.objects[key].etag, s.objects[key].size, s.objects[key].modified})
	}
	s.mu.Unlock()
	_ = xml.NewEncoder(w).Encode(page)
}

type faultyBody struct {
	http.ResponseWriter
	Fault
	gone <-chan struct{}
	sent int
}

func (b *faultyBody) WriteHeader(status int) {
	if b.Encoding != "" {
		b.Header().Set("Content-Encoding", b.Encoding)
	}
	if b.NoLength {
		b.Header().Del("Content-Length")
		defer b.flush() // or the server would add it to a short body
	}
	b.ResponseWriter.WriteHeader(status)
}

func (b *faultyBody) flush() { b.ResponseWriter.(http.Flusher).Flush() }

func (b *faultyBody) Write(p []byte) (n int, err error) {
	if b.Piece == 0 {
		return b.write(p)
	}
	for piece := range slices.Chunk(p, b.Piece) {
		if _, err := b.write(piece); err != nil {
			return n, err
		}
		b.flush()
		n += len(piece)
	}
	return n, nil
}

func (b *faultyBody) write(p []byte) (int, error) {
	time.Sleep(b.Pause)
	before := b.After - b.sent
	b.sent += len(p)
	interrupts := b.Cut || b.Hold != nil
	due := 0 <= before && before < len(p)
	if !interrupts || !due {
		return b.ResponseWriter.Write(p)
	}
	_, _ = b.ResponseWriter.Write(p[:before])
	b.flush()
	if b.Cut {
		panic(http.ErrAbortHandler)
	}
	select {
	case <-b.Hold:
	case <-b.gone:
	}
	n, err := b.ResponseWriter.Write(p[before:])
	return before + n, err
}
