package test

import (
	"context"
	"maps"
	"slices"
	"syscall"
	"time"

	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/internal/testbed"
)

// stored reports whether the output stream has a message of a key, with the given end if that is set.
func (s *storm) stored(key, end string) bool {
	ctx, cancel := context.WithTimeout(s.t.Context(), time.Second)
	defer cancel()
	stream, err := s.JS.Stream(ctx, "BATCHES")
	for err == nil && s.seen < stream.CachedInfo().State.LastSeq {
		var message *jetstream.RawStreamMsg
		if message, err = stream.GetMsg(ctx, s.seen+1); err == nil {
			s.seen++
			s.ends[message.Header.Get("Arrowfeed-Source")] = message.Header.Get("Arrowfeed-End")
		}
	}
	last, begun := s.ends[testbed.Source(key)]
	return begun && (end == "" || last == end)
}

// victim is the worker that has the latest file, if it is still alive.
func (s *storm) victim() *testbed.Worker {
	for _, request := range s.S3.Requests("GET", s.latest) {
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
	time.Sleep(time.Duration(2100+s.random.IntN(1200)) * time.Millisecond)
	w.Signal(syscall.SIGCONT)
}

// spoilS3 also drops the open connections, so that running loads meet the fault when they resume.
func (s *storm) spoilS3(fault testbed.Fault) {
	s.s3Fault.Store(&fault)
	s.S3.CloseClientConnections()
	time.Sleep(time.Duration(200+s.random.IntN(600)) * time.Millisecond)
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
	time.Sleep(time.Duration(200+s.random.IntN(600)) * time.Millisecond)
	s.limitOutput(func() int64 { return -1 })
}

func (s *storm) killLeader() {
	leader := s.Stream("BATCHES").Cluster.Leader
	s.restart(s.servers[max(slices.IndexFunc(s.servers, func(server *testbed.Server) bool { return server.Name == leader }), 0)], syscall.SIGKILL)
}

func (s *storm) restart(server *testbed.Server, signal syscall.Signal) {
	server.Signal(signal)
	server.ExitCode(s.t)
	time.Sleep(time.Duration(s.random.IntN(1000)) * time.Millisecond)
	server.Start(s.t)
}
