package main

import (
	"context"
	"net/url"

	"arrowfeed/internal/cli/describe"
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
		deployment := ops.New(cfg, client)
		if c.Object != "" && !c.Failed {
			return c.object(ctx, deployment)
		}
		filter, err := newFilter(cfg, c.Feed, c.Object)
		if err != nil {
			return err
		}
		if c.Failed {
			return c.failed(ctx, deployment, filter)
		}
		return c.feeds(ctx, deployment)
	})
}

func (c statusCommand) feeds(ctx context.Context, deployment ops.Deployment) error {
	status, err := deployment.Status(ctx, c.Feed)
	if err != nil {
		return err
	}
	return show(c.jsonFlag, status, describe.Status)
}

func (c statusCommand) failed(ctx context.Context, deployment ops.Deployment, filter ops.Filter) error {
	letters, err := deployment.Failed(ctx, filter)
	if err != nil {
		return err
	}
	return show(c.jsonFlag, letters, describe.Letters)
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
	if err != nil {
		return err
	}
	// Logs and headers give keys percent-encoded, and people paste them.
	decoded, decodeErr := url.PathUnescape(ref.Key)
	encoded := decodeErr == nil && decoded != ref.Key
	unknown := len(status.Loads) == 0 && len(status.DeadLetters) == 0
	if encoded && unknown {
		status, err = deployment.Object(ctx, ref.Bucket, decoded)
	}
	if err != nil {
		return err
	}
	return show(c.jsonFlag, status, describe.Object)
}
