// Package syncing is the command `sync`, which two programs have.
package syncing

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"arrowfeed/feed"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/table"
)

// Flags are the command's.
type Flags struct {
	Config        string         `short:"c" required:"" placeholder:"FILE" env:"ARROWFEED_CONFIG" help:"The configuration file."`
	Feed          string         `placeholder:"NAME" help:"The feed. Without it, every entry of the configuration's tables is served."`
	To            string         `placeholder:"URL" help:"postgres://…, or for Iceberg iceberg+postgres://…, iceberg+https://… or iceberg+glue://. Default: the feed's entries in tables."`
	Table         string         `placeholder:"NAME" help:"The table, or SCHEMA.TABLE. Default: the feed's name."`
	Follow        bool           `short:"f" help:"Go on with loads as they finish, and wait out outages."`
	AllowExpired  bool           `help:"Go on without loads that expired before they were synced. They are still named."`
	Addr          *string        `placeholder:"HOST:PORT" help:"With --follow: where metrics and probes are served. Default: http.addr."`
	JSON          bool           `help:"Print JSON, for scripts."`
	Warehouse     string         `group:"Iceberg" placeholder:"s3://BUCKET/PREFIX" help:"Where new tables are put."`
	KeepSnapshots *time.Duration `group:"Iceberg" placeholder:"168h" help:"How long old snapshots, and so deleted rows, are kept."`
	Property      []string       `group:"Iceberg" placeholder:"NAME=VALUE" sep:"none" help:"A property of the catalog. May be repeated."`
}

// Opener prepares a table's store. It sends nothing, so any error is final.
type Opener func(context.Context, config.Config, config.Table) (table.Target, error)

// Job is what the flags ask for.
type Job struct {
	Flags
	cfg    config.Config
	tables []config.Table
}

// Plan reads the configuration, and finds the tables to serve.
func (f Flags) Plan() (job Job, err error) {
	job.Flags = f
	if job.cfg, err = config.Load(f.Config); err != nil {
		return job, err
	}
	job.tables, err = f.tables(job.cfg)
	return job, err
}

func (f Flags) tables(cfg config.Config) ([]config.Table, error) {
	if f.To == "" {
		return f.configured(cfg)
	}
	if f.Feed == "" {
		return nil, errors.New("--to needs --feed")
	}
	named := config.Table{Feed: f.Feed, To: f.To, Table: f.Table, Warehouse: f.Warehouse, KeepSnapshots: f.KeepSnapshots, Properties: f.Property}
	var errs []error
	for _, p := range named.Problems(cfg) {
		errs = append(errs, fmt.Errorf("--%s: %s", strings.ReplaceAll(p.Key, "_", "-"), p.Message))
	}
	return []config.Table{named}, errors.Join(errs...)
}

func (f Flags) configured(cfg config.Config) ([]config.Table, error) {
	if f.Warehouse != "" || f.KeepSnapshots != nil || f.Property != nil {
		return nil, errors.New("--warehouse, --keep-snapshots and --property need --to; an entry of `tables` has keys for them")
	}
	tables := slices.DeleteFunc(slices.Clone(cfg.Tables), func(t config.Table) bool {
		return f.Feed != "" && t.Feed != f.Feed || f.Table != "" && t.Name() != f.Table
	})
	if len(tables) == 0 {
		return nil, errors.New("there is no table to sync; pass --feed and --to, or add one under `tables` in the configuration")
	}
	return tables, nil
}

// HasIceberg reports whether any of the tables is an Iceberg table.
func (j Job) HasIceberg() bool { return slices.ContainsFunc(j.tables, config.Table.IsIceberg) }

// Run brings each table up to date and, with Follow, keeps it so until ctx ends.
func (j Job) Run(ctx context.Context, open Opener) error {
	var syncs []*named
	for _, t := range j.tables {
		target, err := open(ctx, j.cfg, t)
		if err != nil {
			return fmt.Errorf("the table %s: %w", t.Name(), err)
		}
		defer target.Close()
		syncs = append(syncs, &named{t.Name(), table.Sync{Feed: t.Feed, Target: target, AllowExpired: t.AllowExpired || j.AllowExpired}})
	}
	if j.Follow {
		return j.follow(ctx, syncs)
	}
	disconnect, err := j.connect(ctx, retry.Brief(), syncs)
	if err != nil {
		return err
	}
	defer disconnect()
	return j.once(ctx, syncs)
}

// named is a sync, and what its table is called.
type named struct {
	name string
	table.Sync
}

func (n *named) explain(err error) error { return fmt.Errorf("the table %s: %w", n.name, err) }

func (j Job) connect(ctx context.Context, waiter *retry.Waiter, syncs []*named) (disconnect func(), err error) {
	client, err := topology.Connect(ctx, j.cfg.NATS, waiter)
	if err != nil {
		return nil, err
	}
	conn := client.JS.Conn()
	var reader *feed.Reader
	err = waiter.Retry(ctx, "find the output stream", func() (err error) {
		if reader, err = feed.NewReader(ctx, conn, j.cfg.Output.Stream); j.Follow {
			return err
		}
		return retry.Final(err)
	})
	if err != nil {
		conn.Close()
		return nil, err
	}
	records := ledger.New(client, j.cfg.Output.Stream)
	for _, s := range syncs {
		s.Reader = reader
		s.History = records.History(s.Feed)
	}
	return conn.Close, nil
}
