package ops

import (
	"context"
	"fmt"
	"time"

	"arrowfeed/internal/ledger"
	"arrowfeed/internal/schema"
)

// FeedSchema is a feed's schema and how it came about.
type FeedSchema struct {
	Feed    string        `json:"feed"`
	Columns schema.Schema `json:"columns"`
	History []Change      `json:"history"`
}

// Change is one step of a schema's history.
type Change struct {
	Version int       `json:"version"`
	Time    time.Time `json:"time"`
	Source  string    `json:"source,omitempty"`
	Changes []string  `json:"changes"`
}

func (d Deployment) history(ctx context.Context, name string) (*ledger.History, error) {
	feed, err := d.cfg.Feed(name)
	if err != nil {
		return nil, err
	}
	if feed.SchemaPerFile {
		return nil, fmt.Errorf("no feeds are configured, so each file has its own schema; add a feed to give %q a history", name)
	}
	_, err = d.client.Stream(ctx, ledger.Stream(d.cfg.Output.Stream))
	return d.ledger.History(name), err
}

// Schema returns a feed's schema. Its history leaves out steps that only added evidence.
func (d Deployment) Schema(ctx context.Context, feed string) (FeedSchema, error) {
	history, err := d.history(ctx, feed)
	if err != nil {
		return FeedSchema{}, err
	}
	current, err := history.Current(ctx, time.Now())
	if err != nil {
		return FeedSchema{}, err
	}
	found := FeedSchema{Feed: feed, Columns: append(schema.Schema{}, current.Columns...), History: []Change{}}
	for number := 1; number <= current.Number; number++ {
		version, err := history.Version(ctx, number)
		if err != nil {
			return FeedSchema{}, err
		}
		if len(version.Changes) > 0 {
			found.History = append(found.History, Change{number, version.Time, version.Source, version.Changes})
		}
	}
	return found, nil
}

// ResetSchema empties a feed's schema, so that the next file sets it.
func (d Deployment) ResetSchema(ctx context.Context, feed string) error {
	history, err := d.history(ctx, feed)
	if err == nil {
		_, err = history.Reset(ctx)
	}
	return err
}
