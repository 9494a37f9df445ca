package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/retry"
)

// benchTable is dropped and made again by every run, and so is its twin for psql.
const benchTable, copiedTable = "arrowfeed_bench", "arrowfeed_bench_copy"

// database times `worker sync` into a PostgreSQL that the user has named.
type database struct {
	*rig
	conn *pgx.Conn
}

func syncing(ctx context.Context, r *rig, in input) (lines []line, err error) {
	if r.postgres == "" {
		return nil, errors.New("name a scratch database with --postgres")
	}
	d := database{rig: r}
	if d.conn, err = pgx.Connect(ctx, r.postgres); err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, d.drop(ctx), d.conn.Close(ctx)) }()
	for _, part := range []func(context.Context, input) ([]line, error){d.largeFeed, d.smallLoads, d.corrections, d.following} {
		more, err := part(ctx, in)
		if err != nil {
			return nil, err
		}
		lines = append(lines, more...)
	}
	return lines, nil
}

func (d database) drop(ctx context.Context) error {
	_, err := d.conn.Exec(ctx, "drop table if exists "+benchTable+", "+copiedTable)
	return err
}

func (d database) flags() []string {
	return []string{"sync", "--feed", feedName, "--to", d.postgres, "--table", benchTable}
}

// sync checks that the table then has a workload's rows.
func (d database) sync(ctx context.Context, w workload) (cost, error) {
	spent, err := d.timeCommand(ctx, d.flags()...)
	var rows int
	if err == nil {
		err = d.conn.QueryRow(ctx, "select count(*) from "+benchTable).Scan(&rows)
	}
	if err == nil && rows != w.rows() {
		err = fmt.Errorf("the table has %d rows, not %d", rows, w.rows())
	}
	return spent, err
}

func (d database) syncAfresh(ctx context.Context, w workload) (cost, error) {
	if err := d.drop(ctx); err != nil {
		return cost{}, err
	}
	return d.sync(ctx, w)
}

func (d database) largeFeed(ctx context.Context, in input) ([]line, error) {
	w, file := in.large(), filepath.Join(d.dir, "input.csv")
	if _, err := d.load(ctx, worker, w); err != nil {
		return nil, err
	}
	if err := os.WriteFile(file, in.content, 0o600); err != nil {
		return nil, err
	}
	runs, err := d.inTurns(func() (cost, error) { return d.syncAfresh(ctx, w) }, func() (cost, error) { return d.copy(ctx, file) })
	if err != nil {
		return nil, err
	}
	peak := fmt.Sprintf("%.0f MiB", slices.Max(peakMebibytes.figures(runs[0])))
	return []line{
		w.megabytesPerSecond().compare("sync of a large feed", runs[0], `psql \copy`, runs[1]),
		{work: "sync of a large feed, peak memory", ours: peak},
	}, nil
}

// copy gives psql a table with the file's columns alone, of the same types, and no index.
func (d database) copy(ctx context.Context, file string) (cost, error) {
	_, err := d.conn.Exec(ctx, fmt.Sprintf("create table %s (like %s); alter table %[1]s drop _source, drop _generation, drop _row, drop _rescued", copiedTable, benchTable))
	if err != nil {
		return cost{}, err
	}
	began := time.Now()
	said, err := exec.CommandContext(ctx, "psql", "-Xq", d.postgres, "-c", fmt.Sprintf(`\copy %s from '%s' csv header`, copiedTable, file)).CombinedOutput()
	if err != nil {
		return cost{}, fmt.Errorf("psql: %w: %s", err, said)
	}
	return cost{wall: time.Since(began)}, nil
}

func (d database) smallLoads(ctx context.Context, in input) ([]line, error) {
	w := in.small()
	runs, err := d.inTurns(func() (cost, error) { return d.load(ctx, worker, w) }, func() (cost, error) { return d.syncAfresh(ctx, w) })
	if err != nil {
		return nil, err
	}
	return []line{w.filesPerSecond().compare("sync of 3,000 small loads", runs[1], "loading them", runs[0])}, nil
}

// beside runs a command for as long as something is done.
func (d database) beside(ctx context.Context, args []string, do func() error) error {
	ctx, stop := context.WithCancel(ctx)
	process := d.command(ctx, d.worker, args...)
	if err := process.Start(); err != nil {
		stop()
		return err
	}
	defer func() {
		stop()
		_ = process.Wait() // it was killed
	}()
	return do()
}

// replayFirst has the first object replace itself, and returns once that is acknowledged.
func (d database) replayFirst(ctx context.Context) error {
	if _, err := d.timeCommand(ctx, "replay", "--force", "s3://"+bucket+"/0"); err != nil {
		return err
	}
	queue, err := d.JS.Consumer(ctx, d.cfg.Events.BackfillStream(), d.cfg.Events.Consumer)
	if err != nil {
		return err
	}
	return until(ctx, queue, func(info *jetstream.ConsumerInfo) bool { return topology.Unsettled(info) == 0 })
}

func (d database) corrections(ctx context.Context, in input) ([]line, error) {
	const files = 200
	var runs [][]cost
	for _, count := range []int{files, files / 10} {
		w := workload{objects: in.cut(count, len(in.content)/files)}
		if _, err := d.load(ctx, worker, w); err != nil {
			return nil, err
		}
		if _, err := d.syncAfresh(ctx, w); err != nil {
			return nil, err
		}
		err := d.beside(ctx, []string{"run"}, func() error {
			costs, err := d.inTurns(func() (cost, error) {
				if err := d.replayFirst(ctx); err != nil {
					return cost{}, err
				}
				return d.sync(ctx, w)
			})
			runs = append(runs, costs...)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return []line{milliseconds.compare("sync of one corrected file of 200", runs[0], "of 20", runs[1])}, nil
}

// following times a small object from its event to its rows.
func (d database) following(ctx context.Context, in input) ([]line, error) {
	w := workload{objects: in.cut(d.rounds+1, 4000)}
	if _, err := d.reset(ctx, w); err != nil {
		return nil, err
	}
	if err := d.drop(ctx); err != nil {
		return nil, err
	}
	var runs []cost
	announceEach := func() error {
		for index := range w.objects {
			spent, err := d.awaitRows(ctx, strconv.Itoa(index))
			if err != nil {
				return err
			}
			runs = append(runs, spent)
		}
		return nil
	}
	err := d.beside(ctx, []string{"run"}, func() error { return d.beside(ctx, append(d.flags(), "--follow"), announceEach) })
	if err != nil {
		return nil, err
	}
	const startUp = 1
	slowest := slices.Max(milliseconds.figures(runs[startUp:]))
	return []line{{work: "sync --follow, event to row, slowest", ours: fmt.Sprintf("%.0f ms", slowest)}}, nil
}

func (d database) awaitRows(ctx context.Context, key string) (cost, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	began := time.Now()
	_, err := d.JS.Publish(ctx, "files.bench", fmt.Appendf(nil, `{"bucket":%q,"key":%q}`, bucket, key))
	for there := false; err == nil && !there; err = retry.Sleep(ctx, pollEvery) {
		// It fails until the table exists.
		_ = d.conn.QueryRow(ctx, "select exists (select from "+benchTable+" where _source = $1)", wire.Source(bucket, key)).Scan(&there)
	}
	return cost{wall: time.Since(began)}, err
}
