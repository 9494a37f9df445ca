package main

import (
	"bytes"
	"context"
	"fmt"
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
