package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"arrowfeed/internal/base/seq"
	"arrowfeed/internal/consumer/event"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/ledger/deadletter"
)

// listed is the prefix that the S3 server lists, and listedKeys how many keys it finds there.
const (
	listed     = "small/"
	listedKeys = 5
)

// history makes a long past out of copies of one real load, which share its message.
type history struct {
	*rig
	ledger *ledger.Ledger
	model  ledger.Load
	loads  int
}

// longHistory times the commands after a tenth of a history, and after all of it.
func longHistory(ctx context.Context, r *rig, in input) ([]line, error) {
	if _, err := r.load(ctx, worker, workload{objects: in.cut(1, 400)}); err != nil {
		return nil, err
	}
	h := &history{rig: r, ledger: ledger.New(r.Client, r.cfg.Output.Stream)}
	var err error
	if h.model, err = h.ledger.Last(ctx, ledger.Object{Feed: feedName, Bucket: bucket, Key: "0"}); err != nil {
		return nil, err
	}
	if err := h.add(ctx, listed, listedKeys); err != nil {
		return nil, err
	}
	commands := h.commands(ctx)
	var runs [][][]cost
	for _, length := range []int{r.historyLoads / 10, r.historyLoads} {
		if err := h.add(ctx, "past/", length-h.loads); err != nil {
			return nil, err
		}
		costs, err := h.time(commands)
		if err != nil {
			return nil, err
		}
		runs = append(runs, costs)
	}
	var lines []line
	for i, command := range commands {
		for _, m := range []measure{milliseconds, peakMebibytes} {
			lines = append(lines, m.compare(fmt.Sprintf("%s, %d loads", command.name, r.historyLoads), runs[1][i], "a tenth", runs[0][i]))
		}
	}
	return lines, nil
}

type command struct {
	name string
	run  trial
	// once is for a command that visits everything.
	once bool
}

func (h *history) commands(ctx context.Context) []command {
	running := func(args ...string) trial { return func() (cost, error) { return h.timeCommand(ctx, args...) } }
	rows := filepath.Join(h.dir, "rows")
	cursor := running("read", "--feed", feedName, "--format", "arrow", "--cursor", "bench", "--output", rows)
	readOneMore := func() (cost, error) {
		if err := errors.Join(os.RemoveAll(rows), h.add(ctx, "new/", 1)); err != nil {
			return cost{}, err
		}
		return cursor()
	}
	return []command{
		{"Making the index", running("status"), true},
		{"Reading all", readOneMore, true},
		{"Listing all for a replay", running("replay", "--feed", feedName, "--dry-run"), true},
		{"status", running("status"), false},
		{"status of an object", running("status", "s3://"+bucket+"/"+listed+"0"), false},
		{"A cursor read of one load", readOneMore, false},
		{"replay of a prefix", running("replay", listed+"**", "--dry-run"), false},
		{"backfill of a prefix", running("backfill", "s3://"+bucket+"/"+listed, "--dry-run"), false},
	}
}

func (h *history) time(commands []command) (runs [][]cost, err error) {
	for _, c := range commands {
		rounds := h.rounds
		if c.once {
			rounds = 1
		}
		costs := make([]cost, rounds)
		for round := range costs {
			if costs[round], err = c.run(); err != nil {
				return nil, fmt.Errorf("%s: %w", c.name, err)
			}
		}
		runs = append(runs, costs)
	}
	return runs, nil
}

// add records further loads. One in ten puts a dead letter right.
func (h *history) add(ctx context.Context, prefix string, count int) error {
	letters := deadletter.Box{Client: h.Client, Stream: h.cfg.DeadLetters.Stream, Prefix: h.cfg.DeadLetters.Prefix}
	first := h.loads
	h.loads += count
	return seq.Each(ctx, make([]struct{}, count), func(ctx context.Context, i int, _ struct{}) error {
		load := h.model
		load.ID = strconv.Itoa(first + i)
		load.Key = prefix + load.ID
		load.Ending = ledger.Ending{}
		if i%10 == 1 {
			letter := deadletter.Letter{ID: load.ID, Feed: feedName, Object: event.Object{Bucket: bucket, Key: load.Key}, Source: load.Source()}
			if err := letters.Send(ctx, letter, nil); err != nil {
				return err
			}
		}
		load, err := h.ledger.Start(ctx, ledger.Load{}, load)
		if err != nil {
			return err
		}
		load.State, load.Ending = h.model.State, h.model.Ending
		load.Finished, load.EndRevision = time.Now(), 0
		_, err = h.ledger.Update(ctx, load)
		return err
	})
}

// timeCommand looks at the command's memory for as long as it runs.
func (r *rig) timeCommand(ctx context.Context, args ...string) (spent cost, err error) {
	process := r.command(ctx, r.worker, args...)
	process.Stderr = os.Stderr
	began := time.Now()
	if err := process.Start(); err != nil {
		return spent, err
	}
	ended := make(chan error)
	go func() { ended <- process.Wait() }()
	for {
		select {
		case err := <-ended:
			spent.wall = time.Since(began)
			return spent, err
		case <-time.After(pollEvery):
			spent.peakMemory = max(spent.peakMemory, peakMemory(process.Process.Pid))
		}
	}
}
