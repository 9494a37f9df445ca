package service

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"arrowfeed/internal/heal"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/object"
	"arrowfeed/internal/retry"
)

// probes knows whether the worker could load a file now.
type probes struct {
	stopping <-chan struct{}
	waiter   *retry.Waiter
	store    *object.Store
	bucket   string
	watch    *heal.Watch
	conn     atomic.Pointer[nats.Conn] // set once the streams are in order
}

func (p *probes) ready(ctx context.Context) error {
	select {
	case <-p.stopping:
		return errors.New("stopping")
	default:
	}
	conn := p.conn.Load()
	tasks := p.waiter.Waiting()
	switch lost := p.watch.Fault(); {
	case lost != nil:
		return lost
	case len(tasks) > 0:
		return errors.New("waiting to " + strings.Join(tasks, ", and to "))
	case conn == nil:
		return errors.New("starting")
	case !conn.IsConnected():
		return errors.New("not connected to NATS")
	}
	ctx, cancel := context.WithTimeout(ctx, 900*time.Millisecond) // within a Kubernetes probe's default timeout
	defer cancel()
	if p.store.Ping(ctx, p.bucket) != nil {
		return errors.New("cannot reach S3")
	}
	return nil
}

func serve(addr string, p *probes, measured *metrics.Metrics, log *slog.Logger) (stop func(), err error) {
	if addr == "" {
		return func() {}, nil
	}
	listener, err := net.Listen("tcp", addr)
	if err != nil {
		return nil, fmt.Errorf("cannot serve metrics and probes: %w; choose another http.addr", err)
	}
	healthy := func(w http.ResponseWriter, _ *http.Request) { _, _ = fmt.Fprintln(w, "ok") }
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(measured.Registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", healthy)
	mux.HandleFunc("GET /readyz", func(w http.ResponseWriter, r *http.Request) {
		if err := p.ready(r.Context()); err != nil {
			http.Error(w, err.Error(), http.StatusServiceUnavailable)
			return
		}
		healthy(w, r)
	})
	server := &http.Server{Handler: mux, ReadHeaderTimeout: 5 * time.Second}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
			log.Error("no longer serving metrics and probes", "error", err)
		}
	}()
	log.Info("serving metrics and probes", "addr", listener.Addr().String())
	return func() { _ = server.Close() }, nil
}
