package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"

	"arrowfeed/internal/table"
)

const (
	copyHeader  = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer = "\xff\xff"
	flushBytes  = 256 << 10
)

// copyInto sends batches in one binary COPY.
func (c *change) copyInto(ctx context.Context, relation string, batches table.Batches) (rows int64, err error) {
	return c.copyRows(ctx, relation, func(e *encoder) error {
		for batch, err := range batches {
			if err != nil {
				return err
			}
			keyOf := func(row int) key { return key{batch.Load, batch.FirstRow + int64(row)} }
			if err := e.encode(batch.Rows, keyOf); err != nil {
				return err
			}
		}
		return nil
	})
}

// copyRows has fill work while the server does. An error of fill's own is returned as it is.
func (c *change) copyRows(ctx context.Context, relation string, fill func(*encoder) error) (rows int64, err error) {
	from, to := io.Pipe()
	filled := make(chan error, 1)
	go func() {
		e := newEncoder(c.next, to)
		err := fill(e)
		if err == nil {
			err = e.finish()
		}
		to.CloseWithError(err)
		filled <- err
	}()
	// Rows of a table that is made in this transaction can be written as frozen, which spares every later scan and vacuum.
	statement := fmt.Sprintf("copy %s (%s) from stdin (format binary, freeze %t)", relation, list(c.next.attributes(), attribute.quoted), !c.found.Exists())
	done, err := c.conn.PgConn().CopyFrom(ctx, from, statement)
	_ = from.Close() // it stops fill, and cannot fail
	if fault := <-filled; fault != nil && !errors.Is(fault, io.ErrClosedPipe) {
		return 0, fault
	}
	return done.RowsAffected(), err
}
