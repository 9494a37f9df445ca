// Package iceberg keeps a feed's rows in an Iceberg table of format 2.
//
// Every change is one snapshot, committed with its State on condition that the snapshot before it is
// still the current one. Rows are taken out by rewriting their data files, so readers meet no delete files.
package iceberg

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/apache/iceberg-go/catalog"
	icetable "github.com/apache/iceberg-go/table"
	"github.com/apache/iceberg-go/utils"
	"github.com/aws/aws-sdk-go-v2/aws"

	"arrowfeed/internal/config"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/table"
)

const (
	defaultNamespace = "default"
	defaultKeep      = 7 * 24 * time.Hour
	// commitEvery lets the loads of a busy feed gather, since each commit adds a snapshot and four files.
	commitEvery = time.Second
	// patience bounds a request to the catalog, and a silence of S3.
	patience = time.Minute
)

type target struct {
	address
	feed string
	name icetable.Identifier
	keep time.Duration
	sdk  aws.Config

	catalog   catalog.Catalog // nil until it has answered
	manifests manifestCache

	committed, expired time.Time
	// tidy is the snapshot in which there were last no small files to merge.
	tidy int64
}

// Open prepares a table. It sends nothing.
func Open(ctx context.Context, cfg config.Config, to config.Table) (_ table.Target, err error) {
	t := &target{feed: to.Feed, name: strings.Split(to.Name(), "."), keep: *cmp.Or(to.KeepSnapshots, new(defaultKeep))}
	if t.keep < 0 {
		return nil, errors.New("keep_snapshots is negative; give a time such as 168h")
	}
	if len(t.name) == 1 {
		t.name = icetable.Identifier{defaultNamespace, to.Name()}
	}
	if t.sdk, err = loadSDK(ctx, cfg.S3); err != nil {
		return nil, err
	}
	if t.address, err = parseAddress(to, cfg.S3); err != nil {
		return nil, err
	}
	return t, nil
}

func (t *target) Close() {
	if closer, ok := t.catalog.(catalog.Closer); ok {
		_ = closer.Close() // nothing is pending
	}
	if t.db != nil {
		_ = t.db.Close()
	}
}

// withSDK is how the library is given our S3 settings.
func (t *target) withSDK(ctx context.Context) context.Context {
	return utils.WithAwsConfig(ctx, &t.sdk)
}

func (t *target) Begin(ctx context.Context) (table.Change, error) {
	if err := retry.Sleep(ctx, time.Until(t.committed.Add(commitEvery))); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(t.withSDK(ctx))
	c := &change{target: t, cancel: cancel}
	c.open = func(loaded *icetable.Table) (*version, error) { return t.open(ctx, loaded) }
	if err := c.begin(ctx); err != nil {
		defer c.Rollback()
		return nil, c.failed(ctx, err)
	}
	return c, nil
}

// load returns nil if there is no such table.
func (t *target) load(ctx context.Context) (loaded *icetable.Table, err error) {
	ctx, cancel := context.WithTimeout(t.withSDK(ctx), patience)
	defer cancel()
	if t.catalog == nil {
		if t.catalog, err = t.connect(ctx); err != nil {
			return nil, err
		}
	}
	loaded, err = t.catalog.LoadTable(ctx, t.name)
	if errors.Is(err, catalog.ErrNoSuchTable) || errors.Is(err, catalog.ErrNoSuchNamespace) {
		return nil, nil
	}
	return loaded, err
}
