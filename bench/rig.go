package main

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"

	"github.com/nats-io/nats-server/v2/server"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/embedded"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
)

const (
	feedName  = "orders"
	accessKey = "bench"
)

// rig is what all runs share: a file-backed JetStream server and an S3 server, both in this process.
type rig struct {
	jet.Client
	cfg                     config.Config
	dir, configFile, worker string
	postgres                string
	rounds, historyLoads    int
	served                  atomic.Pointer[workload]
	stops                   []func()
}

// startRig builds the worker unless it is given one.
func startRig(ctx context.Context, worker string) (_ *rig, err error) {
	r := &rig{worker: worker}
	if r.dir, err = os.MkdirTemp("", "arrowfeed-bench-"); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			err = errors.Join(err, r.close())
		}
	}()
	if worker == "" {
		r.worker = filepath.Join(r.dir, "worker")
		if output, err := exec.CommandContext(ctx, "go", "build", "-o", r.worker, "arrowfeed/cmd/worker").CombinedOutput(); err != nil {
			return nil, fmt.Errorf("cannot build the worker; run this inside the checkout, or pass --worker: %w\n%s", err, output)
		}
	}
	jetStream, stopJetStream, err := embedded.Start(r.dir, &server.Options{})
	if err != nil {
		return nil, err
	}
	s3 := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) { r.served.Load().ServeHTTP(w, request) }))
	r.stops = append(r.stops, stopJetStream, s3.Close)

	r.configFile = filepath.Join(r.dir, "config.yaml")
	err = os.WriteFile(r.configFile, fmt.Appendf(nil, `
nats: {url: %q}
s3: {endpoint: %q, region: us-east-1, path_style: true, buckets: [%s]}
events: {ack_wait: %s} # the baselines send no heartbeats
http: {addr: ""}
feeds: [{name: %s}]`, jetStream.ClientURL(), s3.URL, bucket, patience, feedName), 0o600)
	if err != nil {
		return nil, err
	}
	if r.cfg, err = config.Load(r.configFile); err != nil {
		return nil, err
	}
	if r.Client, err = topology.Connect(ctx, r.cfg.NATS, retry.Brief()); err != nil {
		return nil, err
	}
	r.stops = append([]func(){r.JS.Conn().Close}, r.stops...)
	return r, nil
}

func (r *rig) close() error {
	for _, stop := range r.stops {
		stop()
	}
	return os.RemoveAll(r.dir)
}

// reset serves a workload, with the streams as a first worker would create them.
func (r *rig) reset(ctx context.Context, w workload) (topology.Consumers, error) {
	r.served.Store(&w)
	streams := r.JS.StreamNames(ctx)
	var errs []error
	for name := range streams.Name() {
		errs = append(errs, r.JS.DeleteStream(ctx, name))
	}
	if err := errors.Join(append(errs, streams.Err())...); err != nil {
		return topology.Consumers{}, err
	}
	return topology.Ensure(ctx, r.Client, r.cfg)
}

// command prepares a process that has the configuration, and keys that keep the AWS SDK from looking for others.
func (r *rig) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, program, append(args, "--config", r.configFile)...)
	command.Env = append(os.Environ(), "AWS_ACCESS_KEY_ID="+accessKey, "AWS_SECRET_ACCESS_KEY="+accessKey, "AWS_PROFILE=", "AWS_EC2_METADATA_DISABLED=true")
	return command
}
