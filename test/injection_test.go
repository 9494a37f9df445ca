package test

import (
	"context"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

// progress counts a key's messages in the output stream, and the ok ends among them.
type progress struct{ messages, ok int }

func (s *storm) progressOf(key string) progress {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Second)
	defer cancel()
	stream, err := s.JS.Stream(ctx, "BATCHES")
	for err == nil && s.seen < stream.CachedInfo().State.LastSeq {
		var message *jetstream.RawStreamMsg
		if message, err = stream.GetMsg(ctx, s.seen+1); err == nil {
			s.seen++
			s.count(message.Header)
		}
	}
	return s.progress[testbed.Source(key)]
}

func (s *storm) count(header nats.Header) {
	source := header.Get("Arrowfeed-Source")
	p := s.progress[source]
	p.messages++
	if header.Get("Arrowfeed-End") == "ok" {
		p.ok++
	}
	s.progress[source] = p
}

// awaitPublishing returns a moment after the latest file's next message.
func (s *storm) awaitPublishing() {
	testbed.Eventually(s.t, s.latest+" is being published", func() bool { return s.progressOf(s.latest).messages > s.before.messages })
	time.Sleep(time.Duration(s.random.IntN(60)) * time.Millisecond)
}

func (s *storm) awaitOK(key, what string) {
	testbed.Eventually(s.t, what, func() bool { return s.progressOf(key).ok > 0 })
}

// victim is the worker that has the latest file, if it is still alive.
func (s *storm) victim() *testbed.Worker {
	for _, request := range s.S3.Requests("GET", s.latest)[s.before.reads:] {
		if w := s.workers[request.Worker]; w != nil {
			return w
		}
	}
	return s.workers[slices.Min(slices.Collect(maps.Keys(s.workers)))]
}

func (s *storm) killWorker() {
	w := s.victim()
	w.Kill()
	delete(s.workers, w.Name)
	s.addWorker()
}

func (s *storm) freezeWorker() {
	w := s.victim()
	w.Signal(syscall.SIGSTOP)
	s.pause(2100 + s.random.IntN(1200))
	w.Signal(syscall.SIGCONT)
}

// spoilS3 also drops the open connections, so that running loads meet the fault when they resume.
func (s *storm) spoilS3(fault testbed.Fault) {
	s.s3Fault.Store(&fault)
	s.S3.CloseClientConnections()
	s.pause(200 + s.random.IntN(600))
	s.s3Fault.Store(nil)
}

func (s *storm) limitOutput(bytes func() int64) {
	s.Output(func(c *jetstream.StreamConfig) { c.Replicas, c.MaxBytes = len(s.servers), bytes() })
}

func (s *storm) fillOutput() {
	// A limit below what is stored would delete messages, so the loads come to rest first.
	s.Settle()
	used := func() int64 { return int64(s.Stream("BATCHES").State.Bytes) }
	limit := used() + 1<<20
	s.limitOutput(func() int64 { return limit })
	s.upload()
	testbed.Eventually(s.t, "the output stream is full", func() bool { return used() > limit-2*smallPayload })
	s.pause(200 + s.random.IntN(600))
	s.limitOutput(func() int64 { return -1 })
}

func (s *storm) killLeader() {
	leader := s.Stream("BATCHES").Cluster.Leader
	s.restart(s.servers[max(slices.IndexFunc(s.servers, func(server *testbed.Server) bool { return server.Name == leader }), 0)], syscall.SIGKILL)
}

func (s *storm) restart(server *testbed.Server, signal syscall.Signal) {
	server.Signal(signal)
	server.ExitCode(s.t)
	s.pause(s.random.IntN(1000))
	server.Start(s.t)
}
