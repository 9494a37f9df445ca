package main

import (
	"cmp"
	"context"
	"fmt"
	"net/url"

	"arrowfeed/internal/config"
	"arrowfeed/internal/jet"
	"arrowfeed/internal/ledger/deadletter"
	"arrowfeed/internal/object"
	"arrowfeed/internal/ops"
)

type statusCommand struct {
	configFlag
	jsonFlag
	Object string `arg:"" optional:"" help:"An s3://bucket/key to tell the story of. With --failed, a pattern."`
	Feed   string `placeholder:"NAME" help:"Show one feed, not all."`
	Failed bool   `help:"List the dead letters that have not been put right."`
}

func (c statusCommand) Run(ctx context.Context) error {
	return c.connected(ctx, func(cfg config.Config, client jet.Client) error {
		filter, err := newFilter(cfg, c.Feed, c.Object)
		deployment := ops.New(cfg, client)
		switch {
		case c.Object != "" && !c.Failed:
			return c.object(ctx, deployment)
		case err != nil:
			return err
		case c.Failed:
			letters, err := deployment.Failed(ctx, filter)
			if err != nil {
				return err
			}
			return answer(c.jsonFlag, letters, describeLetters)
		}
		status, err := deployment.Status(ctx, c.Feed)
		if err != nil {
			return err
		}
		return answer(c.jsonFlag, status, describeStatus)
	})
}

func newFilter(cfg config.Config, feed, pattern string) (ops.Filter, error) {
	if err := knownFeed(cfg, feed); err != nil && feed != deadletter.Unrouted {
		return ops.Filter{}, err
	}
	return ops.NewFilter(feed, pattern)
}

func (c statusCommand) object(ctx context.Context, deployment ops.Deployment) error {
	ref, err := object.ParseURL(c.Object)
	if err != nil {
		return err
	}
	status, err := deployment.Object(ctx, ref.Bucket, ref.Key)
	// Logs and headers give keys percent-encoded, and people paste them.
	if decoded, _ := url.PathUnescape(ref.Key); err == nil && len(status.Loads)+len(status.DeadLetters) == 0 && decoded != "" && decoded != ref.Key {
		status, err = deployment.Object(ctx, ref.Bucket, decoded)
	}
	if err != nil {
		return err
	}
	return answer(c.jsonFlag, status, describeObject)
}

func describeStatus(p *page, status ops.Status) {
	p.row("FEED", "OK", "FAILED", "SUPERSEDED", "RUNNING", "ROWS", "RESCUED", "BACKLOG", "DEAD LETTERS", "LAST LOAD")
	for _, f := range status.Feeds {
		p.row(f.Feed, f.OK, f.Failed, f.Superseded, f.Running, f.Rows, f.Rescued, f.Backlog, f.DeadLetters, ago(f.LastLoad))
	}
	p.row()
	p.line("Events waiting, running or due for a retry: %d", status.Backlog)
}

func describeLetters(p *page, letters []deadletter.Letter) {
	if len(letters) == 0 {
		p.line("No dead letters.")
		return
	}
	p.row("TIME", "FEED", "SOURCE", "REASON")
	for _, letter := range letters {
		p.row(stamp(letter.Time), letter.Feed, cmp.Or(letter.Source, "-"), letter.Reason)
	}
}

func describeObject(p *page, status ops.ObjectStatus) {
	p.line("%s", status.Source)
	if status.Unrouted != "" {
		p.line("  %s", status.Unrouted)
	} else if len(status.Loads)+len(status.DeadLetters) == 0 {
		p.line("  No worker has taken it up. Its event may be waiting or lost; `worker backfill` queues it.")
	}
	for _, load := range status.Loads {
		p.row()
		describeLoad(p, load)
	}
	if len(status.DeadLetters) > 0 {
		p.row()
		p.line("Dead letters, including any that have been put right:")
		describeLetters(p, status.DeadLetters)
	}
}

func describeLoad(p *page, load ops.LoadStatus) {
	p.line("Generation %d of the feed %s: %s", load.Generation, load.Feed, load.State)
	detail := func(shown bool, name string, value any) {
		if shown {
			p.row("  "+name, value)
		}
	}
	detail(load.Report.Reason != "", "reason", load.Report.Reason)
	detail(true, "subject", load.Subject)
	detail(true, "content", fmt.Sprintf("%d bytes, ETag %s", load.Size, load.ETag))
	detail(load.Version != "", "version", load.Version)
	detail(!load.Finished.IsZero(), "ended", fmt.Sprintf("%s with %d rows, %d rescued", stamp(load.Finished), load.Report.Rows, load.Report.Rescued))
	detail(load.Continues, "continues", fmt.Sprintf("generation %d, after row %d", load.Follows.Generation, load.Skipped))
	detail(load.ReplacedBy > 0, "replaced by", fmt.Sprint("generation ", load.ReplacedBy))
	detail(load.Purged, "purged", "its messages have been removed")
	for _, attempt := range load.Attempts {
		text := fmt.Sprintf("%s on %s, event %s", stamp(attempt.Started), attempt.Worker, attempt.Event)
		if attempt.Waited {
			text += "; met an outage"
		}
		if attempt.Left != "" {
			text += "; left: " + attempt.Left
		}
		detail(true, "attempt", text)
	}
	for _, notice := range load.Report.Notices {
		detail(true, "notice", notice)
	}
}
