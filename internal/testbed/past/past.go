// Package past writes histories into a real ledger, as workers would have, without loading any file.
package past

import (
	"crypto/rand"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"arrowfeed/feed/wire"
	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/jet/topology"
	"arrowfeed/internal/ledger"
	"arrowfeed/internal/retry"
	"arrowfeed/internal/testbed"
)

// Bucket holds every object.
const Bucket = "b"

// The kinds of load that are not a state of the ledger's.
const (
	Grown = "grown"
	Kept  = "kept"
)

// Past is an embedded server with the streams of a configuration.
type Past struct {
	T      testing.TB
	Config config.Config
	Client jet.Client
	Ledger *ledger.Ledger
}

// New has the feeds "plain" and "kept", which take the folders of their names.
func New(t testing.TB) Past {
	cfg := config.Default()
	cfg.S3.Buckets = []string{Bucket}
	cfg.Events.Ignore = []string{"**/*.tmp"}
	cfg.Feeds = []config.Feed{{Name: "plain", Match: "plain/**"}, {Name: "kept", Match: "kept/**", OnOverwrite: "keep"}}
	conn, err := nats.Connect(testbed.Embedded(t, &server.Options{}))
	testbed.Must(t, err)
	t.Cleanup(conn.Close)
	js, err := jetstream.New(conn)
	testbed.Must(t, err)
	client := jet.Client{JS: js, Waiter: retry.Brief()}
	_, err = topology.Ensure(t.Context(), client, cfg)
	testbed.Must(t, err)
	return Past{t, cfg, client, ledger.New(client, cfg.Output.Stream)}
}

// Load records a load of a kind: ok, Grown, Kept, failed, superseded or running. One that was running fails first.
func (p Past) Load(object ledger.Object, kind, version string, report wire.Report) ledger.Load {
	ctx := p.T.Context()
	last, err := p.Ledger.Last(ctx, object)
	testbed.Must(p.T, err)
	if last.State == ledger.Running {
		last = p.End(last, wire.EndFailed, wire.Report{})
	}
	load := ledger.Load{Object: object, ID: rand.Text(), ETag: version, Version: version, Follows: last.LastOK()}
	load.Subject = wire.Subject(p.Config.Output.Prefix, object.Feed, load.ID)
	load.Continues = kind == Grown && load.Follows.Generation > 0
	if kind == Kept {
		load.Follows = ledger.Predecessor{}
	}
	if kind == Kept && last.Generation > 0 {
		testbed.Must(p.T, p.Ledger.Remember(ctx, last))
	}
	load, err = p.Ledger.Start(ctx, last, load)
	testbed.Must(p.T, err)
	switch kind {
	case ledger.Running:
		return load
	case wire.Superseded:
		return p.End(load, wire.EndFailed, wire.Report{Reason: kind})
	case wire.EndFailed:
		return p.End(load, kind, report)
	}
	return p.End(load, wire.EndOK, report)
}

// End ends a running load now.
func (p Past) End(load ledger.Load, state string, report wire.Report) ledger.Load {
	load.State = state
	load.Ending = ledger.Ending{Finished: time.Now().UTC(), Report: report, EndSequence: 1, OneMessage: true, Unread: report.Reason == wire.Superseded}
	load, err := p.Ledger.Update(p.T.Context(), load)
	testbed.Must(p.T, err)
	return load
}

// Received counts the bytes that NATS sends while something is done.
func (p Past) Received(do func()) uint64 {
	before := p.Client.JS.Conn().Stats().InBytes
	do()
	return p.Client.JS.Conn().Stats().InBytes - before
}
