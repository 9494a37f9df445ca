package syncing

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"arrowfeed/internal/cli/program"
	"arrowfeed/internal/metrics"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/table"
)

const (
	firstPause   = 100 * time.Millisecond
	longestPause = 2 * time.Second
	// stoppedPause is how often a table that needs a person is tried again, while others go on.
	stoppedPause = 30 * time.Second
	logEvery     = 15 * time.Second
)

// follower keeps one table up to date, and knows how that is going.
type follower struct {
	*named
	log     *slog.Logger
	metrics metrics.Table
	logged  time.Time

	mu sync.Mutex
	// trouble is why the last attempt failed.
	trouble error
	// current is when the table was last known to be up to date, and is zero while it is.
	current time.Time
}

var errStarting = errors.New("starting")

// follow returns when ctx ends, or when every table needs a person.
func (j Job) follow(ctx context.Context, syncs []*named) error {
	log := program.Logger(j.cfg.Log)
	registry := metrics.NewRegistry()
	var all followers
	namesakes := map[string]int{}
	for _, s := range syncs {
		f := &follower{named: s, log: log.With("feed", s.Feed, "table", s.name), trouble: errStarting, current: time.Now()}
		label := s.name
		namesakes[s.name]++
		if count := namesakes[s.name]; count > 1 { // it is in another store
			label = fmt.Sprintf("%s#%d", s.name, count)
		}
		f.metrics = metrics.NewTable(registry, s.Feed, label, f.lag)
		all = append(all, f)
	}
	stopServing, err := j.serve(registry, all, log)
	if err != nil {
		return err
	}
	defer stopServing()

	work, stop := context.WithCancel(ctx)
	defer stop()
	disconnect, err := j.connect(work, &retry.Waiter{Log: log}, syncs)
	if err == nil {
		defer disconnect()
		err = all.run(work, stop)
	}
	if ctx.Err() != nil {
		return nil
	}
	return err
}

// serve goes on without http.addr, since a worker on this machine with the same configuration has it.
func (j Job) serve(registry *prometheus.Registry, all followers, log *slog.Logger) (stop func(), err error) {
	if j.Addr != nil {
		return metrics.Serve(*j.Addr, registry, all.ready, log)
	}
	if stop, err = metrics.Serve(j.cfg.HTTP.Addr, registry, all.ready, log); err != nil {
		log.Warn("serving no metrics or probes; pass --addr to have them", "error", err)
		return func() {}, nil
	}
	return stop, nil
}

type followers []*follower

func (all followers) run(ctx context.Context, stop func()) error {
	stopIfAllHave := func() {
		if !slices.ContainsFunc(all, func(f *follower) bool { return !isRefusal(f.status()) }) {
			stop()
		}
	}
	var running sync.WaitGroup
	for _, f := range all {
		running.Go(func() { f.run(ctx, stopIfAllHave) })
	}
	running.Wait()
	return all.ready(ctx)
}

func (all followers) ready(context.Context) error {
	var errs []error
	for _, f := range all {
		if err := f.status(); err != nil {
			errs = append(errs, f.explain(err))
		}
	}
	return errors.Join(errs...)
}

func isRefusal(err error) bool {
	_, refused := errors.AsType[table.Refusal](err)
	return refused
}

func (f *follower) run(ctx context.Context, refused func()) {
	for pause := firstPause; ctx.Err() == nil; {
		result, err := f.CatchUp(ctx)
		if ctx.Err() != nil {
			return
		}
		f.note(result, err)
		switch {
		case err == nil:
			pause = firstPause
			f.await(ctx)
		case isRefusal(err):
			refused()
			_ = retry.Sleep(ctx, stoppedPause) // the loop sees ctx end
		default:
			_ = retry.Sleep(ctx, pause)
			pause = min(2*pause, longestPause)
		}
	}
}

func (f *follower) await(ctx context.Context) {
	f.setCurrent(time.Time{})
	f.Await(ctx)
	f.setCurrent(time.Now())
}

func (f *follower) note(result table.Result, err error) {
	f.mu.Lock()
	before := f.trouble
	f.trouble = err
	f.mu.Unlock()
	f.metrics.Stopped.Set(0)
	switch {
	case err == nil:
		f.count(result, before)
		return
	case isRefusal(err):
		f.metrics.Stopped.Set(1)
		f.log.Error("the table cannot be synced", "error", err)
	case time.Since(f.logged) >= logEvery:
		f.logged = time.Now()
		f.log.Warn("waiting to sync", "error", err)
	}
	f.metrics.Failures.Inc()
}

func (f *follower) count(result table.Result, trouble error) {
	f.metrics.Loads.Add(float64(result.Loads))
	f.metrics.Rows.Add(float64(result.Rows))
	f.metrics.Expired.Add(float64(result.Expired))
	if result.Expired > 0 {
		f.log.Warn("left out loads that had expired", "loads", result.ExpiredList())
	}
	if result.Loads > 0 || trouble != nil {
		f.log.Info("synced", "loads", result.Loads, "rows", result.Rows, "loads_removed", result.Removed)
	}
}

func (f *follower) status() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.trouble
}

func (f *follower) setCurrent(at time.Time) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.current = at
}

func (f *follower) lag() float64 {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.current.IsZero() {
		return 0
	}
	return time.Since(f.current).Seconds()
}
