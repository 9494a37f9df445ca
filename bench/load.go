package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"syscall"
	"time"

	"github.com/nats-io/nats.go/jetstream"
	"github.com/prometheus/procfs"
	"golang.org/x/sync/errgroup"

	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
)

// A contender is a program that loads objects.
type contender string

const (
	worker contender = "worker"
	stock  contender = "stock"
	relay  contender = "relay"
)

const (
	pollEvery = 2 * time.Millisecond
	patience  = 10 * time.Minute
)

// cost is what one run took.
type cost struct {
	wall, cpu  time.Duration
	peakMemory uint64 // 0 where there is no /proc
}

// load has a new process of a contender load a workload into empty streams, and checks what it stored.
func (r *rig) load(ctx context.Context, who contender, w workload) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	consumers, err := r.reset(ctx, w)
	if err != nil {
		return cost{}, err
	}
	if err := r.queueEvents(ctx, len(w.objects)); err != nil {
		return cost{}, err
	}
	log, err := os.Create(filepath.Join(r.dir, "log"))
	if err != nil {
		return cost{}, err
	}
	spent, err := r.timeProcess(ctx, who, consumers.Live, log)
	if err == nil {
		err = r.verify(ctx, who, w)
	}
	if err = errors.Join(err, log.Close()); err != nil {
		said, _ := os.ReadFile(log.Name())
		return cost{}, fmt.Errorf("%s: %w\n%s", who, err, said[max(len(said)-2000, 0):])
	}
	return spent, nil
}

// queueEvents publishes behind a paused consumer, so that neither that nor start-up is timed.
func (r *rig) queueEvents(ctx context.Context, count int) error {
	if _, err := r.JS.PauseConsumer(ctx, r.cfg.Events.Stream, r.cfg.Events.Consumer, time.Now().Add(patience)); err != nil {
		return err
	}
	events := publisher{js: r.JS, subject: "files.bench"}
	for index := range count {
		if err := events.publish(fmt.Appendf(nil, `{"bucket":%q,"key":%q}`, bucket, strconv.Itoa(index))); err != nil {
			return err
		}
	}
	return events.await(0)
}

func (r *rig) commandOf(ctx context.Context, who contender) (*exec.Cmd, error) {
	if who == worker {
		return r.command(ctx, r.worker, "run"), nil
	}
	self, err := os.Executable()
	return r.command(ctx, self, "baseline", string(who)), err
}

func (r *rig) timeProcess(ctx context.Context, who contender, events jetstream.Consumer, log *os.File) (spent cost, err error) {
	group, ctx := errgroup.WithContext(ctx)
	process, err := r.commandOf(ctx, who)
	if err != nil {
		return spent, err
	}
	process.Stderr = log
	if err := process.Start(); err != nil {
		return spent, err
	}
	group.Go(process.Wait)
	group.Go(func() (err error) {
		if spent.wall, err = r.timeEvents(ctx, events); err != nil {
			return err
		}
		spent.peakMemory = peakMemory(process.Process.Pid)
		return process.Process.Signal(syscall.SIGTERM)
	})
	if err := group.Wait(); err != nil {
		return spent, err
	}
	spent.cpu = process.ProcessState.UserTime() + process.ProcessState.SystemTime()
	return spent, nil
}

// timeEvents releases the events once they are being pulled, and waits until all are acknowledged.
func (r *rig) timeEvents(ctx context.Context, events jetstream.Consumer) (time.Duration, error) {
	if err := until(ctx, events, func(info *jetstream.ConsumerInfo) bool { return info.NumWaiting > 0 }); err != nil {
		return 0, err
	}
	began := time.Now()
	if _, err := r.JS.ResumeConsumer(ctx, r.cfg.Events.Stream, r.cfg.Events.Consumer); err != nil {
		return 0, err
	}
	err := until(ctx, events, func(info *jetstream.ConsumerInfo) bool { return topology.Unsettled(info) == 0 })
	return time.Since(began), err
}

func until(ctx context.Context, consumer jetstream.Consumer, holds func(*jetstream.ConsumerInfo) bool) error {
	for {
		if info, err := consumer.Info(ctx); err != nil || holds(info) {
			return err
		}
		if err := retry.Sleep(ctx, pollEvery); err != nil {
			return err
		}
	}
}

// peakMemory does not use rusage, whose peak Linux starts at that of the parent.
func peakMemory(pid int) uint64 {
	process, err := procfs.NewProc(pid)
	if err != nil {
		return 0
	}
	status, _ := process.NewStatus() // zero on an error
	return status.VmHWM
}
