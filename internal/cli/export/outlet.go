package export

import (
	"context"
	"errors"
	"io"

	"arrowfeed/feed"
	"arrowfeed/internal/cli/render"
)

// outlet is where selections go. All but direct hand over a whole
// selection or nothing, since a part of one would be read again with the rest.
type outlet interface {
	// begin says where to write the next selection. loads is nil if they are not wanted.
	begin() (rows, loads io.Writer, err error)
	// deliver hands over what was written, and moves the cursor.
	deliver(ctx context.Context, selection *feed.Selection, hasLoads bool) error
	// Close discards what was not delivered.
	Close() error
}

// direct writes rows as they are read.
type direct struct{ rows, loads *render.Destination }

func openDirect(o Options) (d direct, err error) {
	if d.rows, err = render.Create(o.RowsPath); err != nil || o.LoadsPath == "" {
		return d, err
	}
	if err = o.checkApart(); err == nil { // a new file can be compared only once it exists
		d.loads, err = render.Create(o.LoadsPath)
	}
	if err != nil {
		return d, errors.Join(err, d.Close())
	}
	return d, nil
}

func (d direct) begin() (rows, loads io.Writer, err error) {
	if d.loads == nil {
		return d.rows, nil, nil
	}
	return d.rows, d.loads, nil
}

func (direct) deliver(context.Context, *feed.Selection, bool) error { return nil }

func (d direct) Close() error {
	if d.loads == nil {
		return d.rows.Close()
	}
	return errors.Join(d.rows.Close(), d.loads.Close())
}

// atMostOnce moves the cursor when a selection has been read, and then writes it.
type atMostOnce struct {
	spool
	to direct
}

func (a *atMostOnce) begin() (rows, loads io.Writer, err error) { return a.empty(a.to.loads != nil) }

func (a *atMostOnce) deliver(ctx context.Context, selection *feed.Selection, _ bool) error {
	if err := selection.Commit(ctx); err != nil {
		return err
	}
	if err := a.rows.copyTo(a.to.rows); err != nil || a.to.loads == nil {
		return err
	}
	return a.loads.copyTo(a.to.loads)
}

func (a *atMostOnce) Close() error { return errors.Join(a.spool.Close(), a.to.Close()) }
