package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"golang.org/x/time/rate"
)

const (
	bucket = "landing"

	slowDelay          = 30 * time.Millisecond
	slowBytesPerSecond = 80e6
	// slowBurst lets a response make up for a late timer, but not for a reader that paused.
	slowBurst = 512 << 10
)

// workload is the objects of one run, which it serves as S3 does. Their keys are their indexes.
type workload struct {
	objects []object
	slow    bool
}

func (w workload) bytes() (total int) {
	for _, o := range w.objects {
		total += len(o.content)
	}
	return total
}

func (w workload) rows() (total int) {
	for _, o := range w.objects {
		total += o.rows
	}
	return total
}

func (w workload) ServeHTTP(response http.ResponseWriter, request *http.Request) {
	if request.URL.Query().Has("list-type") {
		list(response)
		return
	}
	index, err := strconv.Atoi(strings.TrimPrefix(request.URL.Path, "/"+bucket+"/"))
	if err != nil || index < 0 || index >= len(w.objects) {
		http.NotFound(response, request)
		return
	}
	response.Header().Set("ETag", fmt.Sprintf(`"%032x"`, index))
	response.Header().Set("Content-Type", "text/csv")
	if w.slow {
		time.Sleep(slowDelay)
		limiter := rate.NewLimiter(slowBytesPerSecond, slowBurst)
		limiter.AllowN(time.Now(), slowBurst) // a new request gets no head start
		response = pacedResponse{response, request.Context(), limiter}
	}
	http.ServeContent(response, request, "", time.Time{}, bytes.NewReader(w.objects[index].content))
}

// list answers with keys that have the first object's content.
func list(response io.Writer) {
	var contents strings.Builder
	for n := range listedKeys {
		fmt.Fprintf(&contents, `<Contents><Key>%s%d</Key><ETag>"%032x"</ETag></Contents>`, listed, n, 0)
	}
	_, _ = fmt.Fprintf(response, "<ListBucketResult>%s</ListBucketResult>", contents.String()) // the client reports a cut answer
}

type pacedResponse struct {
	http.ResponseWriter
	ctx     context.Context
	limiter *rate.Limiter
}

func (p pacedResponse) Write(chunk []byte) (int, error) {
	if err := p.limiter.WaitN(p.ctx, len(chunk)); err != nil {
		return 0, err
	}
	return p.ResponseWriter.Write(chunk)
}
