package main

import (
	"cmp"
	"context"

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
		filter, err := newFilter(ctx, cfg, deployment, c.Feed, c.Object)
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

func newFilter(ctx context.Context, cfg config.Config, deployment ops.Deployment, feed, pattern string) (ops.Filter, error) {
	if err := knownFeed(cfg, feed); err != nil && feed != deadletter.Unrouted {
		return ops.Filter{}, err
	}
	return deployment.NewFilter(ctx, feed, pattern)
}

func (c statusCommand) object(ctx context.Context, deployment ops.Deployment) error {
	ref, err := object.ParseURL(c.Object)
	if err != nil {
		return err
	}
	// Logs and headers give keys percent-encoded, and people paste them. Any other address is taken as it is.
	filter, _ := deployment.NewFilter(ctx, "", c.Object)
	status, err := deployment.Object(ctx, ref.Bucket, cmp.Or(filter.Only(), ref.Key))
	if err != nil {
		return err
	}
	return show(c.jsonFlag, status, describe.Object)
}
