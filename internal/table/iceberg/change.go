package iceberg

import (
	"context"
	"errors"
	"io/fs"
	"time"

	icetable "github.com/apache/iceberg-go/table"

	"arrowfeed/internal/schema"
	"arrowfeed/internal/table"
)

// change writes new rows as they come. Old files are rewritten at the end, so each is at most once.
type change struct {
	*target
	// open and cancel belong to Begin's context, since an upload outlasts the call that starts it.
	open   func(*icetable.Table) (*version, error)
	cancel context.CancelFunc

	base   *version // nil while there is no table
	draft  *draft
	doomed loadSet
}

func (c *change) begin(ctx context.Context) error {
	loaded, err := c.load(ctx)
	if err != nil || loaded == nil {
		return err
	}
	if c.base, err = c.open(loaded); err != nil {
		return err
	}
	if held := c.base.state; held.Format != table.StateFormat || held.Feed != c.feed {
		return nil
	}
	if err := c.expire(ctx, c.base); err != nil {
		return err
	}
	return c.merge(ctx)
}

func (c *change) State() table.State {
	if c.base == nil {
		return table.State{}
	}
	return c.base.state.State
}

// start makes sure of a table and a draft.
func (c *change) start(ctx context.Context) (err error) {
	if c.base == nil {
		created, err := c.create(ctx)
		if err != nil {
			return err
		}
		if c.base, err = c.open(created); err != nil {
			return err
		}
		if c.base.state.Exists() {
			return table.ErrMoved
		}
	}
	if c.draft == nil {
		c.draft, err = c.newDraft(c.base)
	}
	return err
}

func (c *change) Reshape(ctx context.Context, columns schema.Schema) error {
	if err := c.start(ctx); err != nil {
		return c.failed(ctx, err)
	}
	return c.failed(ctx, c.draft.reshape(columns))
}

func (c *change) Restate(ctx context.Context, batches table.Batches) error {
	return c.Append(ctx, func(yield func(table.Batch, error) bool) {
		for batch, err := range batches {
			if err == nil {
				c.doomed.add(batch.Load)
			}
			if !yield(batch, err) {
				return
			}
		}
	})
}

func (c *change) Delete(_ context.Context, loads []table.Load) error {
	for _, load := range loads {
		c.doomed.add(load)
	}
	return nil
}

func (c *change) Append(ctx context.Context, batches table.Batches) error {
	if err := c.start(ctx); err != nil {
		return c.failed(ctx, err)
	}
	for batch, err := range batches {
		if err != nil {
			return err
		}
		if err := c.draft.append(batch); err != nil {
			return c.failed(ctx, err)
		}
	}
	return nil
}

func (c *change) Commit(ctx context.Context, state table.State) error {
	err := c.start(ctx)
	if err == nil {
		err = c.draft.rewrite(ctx, &c.doomed)
	}
	if err == nil {
		err = c.draft.commit(ctx, state)
	}
	if err != nil {
		return c.failed(ctx, err)
	}
	c.committed = time.Now()
	_ = c.sweep(ctx, c.base) // the next Begin tries again, and reports it
	return nil
}

func (c *change) Rollback() {
	c.cancel()
	if c.draft != nil {
		c.draft.discard()
	}
}

// failed explains an error, if there is one. A file that is missing because another sync has since expired it is ErrMoved.
func (c *change) failed(ctx context.Context, err error) error {
	if errors.Is(err, fs.ErrNotExist) && c.base != nil && c.hasMoved(ctx, c.base) {
		return table.ErrMoved
	}
	return c.explain(err)
}

func (t *target) hasMoved(ctx context.Context, v *version) bool {
	now, err := t.load(ctx)
	return err == nil && v.differsFrom(now)
}

func (v *version) differsFrom(now *icetable.Table) bool {
	return now == nil || now.MetadataLocation() != v.MetadataLocation()
}
