// Command worker-iceberg is `worker sync` with the Iceberg library, which is too large for every worker to carry.
package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"runtime/debug"

	"arrowfeed/internal/cli/program"
	"arrowfeed/internal/cli/syncing"
	"arrowfeed/internal/config"
	"arrowfeed/internal/table"
	"arrowfeed/internal/table/iceberg"
	"arrowfeed/internal/table/postgres"
)

type cli struct {
	Sync    syncCommand    `cmd:"" help:"Keep a PostgreSQL or Iceberg table equal to a feed."`
	Version versionCommand `cmd:"" help:"Print the version."`
}

type syncCommand struct{ syncing.Flags }

func (c syncCommand) Run(ctx context.Context) error {
	job, err := c.Plan()
	if err != nil {
		return err
	}
	return job.Run(ctx, open)
}

func open(ctx context.Context, cfg config.Config, to config.Table) (table.Target, error) {
	if to.IsIceberg() {
		return iceberg.Open(ctx, cfg, to)
	}
	return postgres.Open(ctx, cfg, to)
}

// version is set for releases with -ldflags "-X main.version=...".
var version string

type versionCommand struct{}

func (versionCommand) Run(context.Context) error {
	_, err := fmt.Println("arrowfeed", cmp.Or(version, "(devel)"))
	return err
}

func main() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50) // the heap is mostly buffers, which cost the collector little
	}
	program.Main("worker-iceberg", "Keeps Iceberg tables equal to feeds. `worker sync` runs it when it is needed.", &cli{})
}
