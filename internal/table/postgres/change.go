package postgres

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"arrowfeed/internal/table"
)

// transactionSettings end the transaction of a sync that has frozen or vanished, and fix how values are written as text.
const transactionSettings = `set local idle_in_transaction_session_timeout = '5min'; set local statement_timeout = 0;
	set local tcp_keepalives_idle = 30; set local tcp_keepalives_interval = 10; set local tcp_keepalives_count = 3;
	set local datestyle = 'ISO'; set local timezone = 'UTC'; set local extra_float_digits = 3; set local jit = off;`

// change begins its transaction at its first write, so that a look at a table that is up to date locks nothing.
type change struct {
	place
	target *target
	conn   *pgx.Conn
	found  look
	next   record
	open   bool
	// attributes has the type of each of the table's columns, the user's included.
	attributes map[string]string
}

// Begin implements table.Target.
func (t *target) Begin(ctx context.Context) (_ table.Change, err error) {
	defer func() { err = explain(err) }()
	if err := t.connect(ctx); err != nil {
		return nil, err
	}
	c := &change{target: t, conn: t.conn}
	if c.place, err = t.locate(ctx); err != nil {
		return nil, err
	}
	c.found, err = lookAt(ctx, c.conn, c.place)
	c.next = c.found.record
	return c, err
}

func (c *change) State() table.State { return c.found.State }

// write runs a step within the transaction.
func (c *change) write(ctx context.Context, step func() error) error {
	if err := c.lock(ctx); err != nil {
		return explain(err)
	}
	return explain(step())
}

func (c *change) lock(ctx context.Context) error {
	if c.open {
		return nil
	}
	if !c.found.Exists() {
		if err := prepareSchema(ctx, c.conn, c.place); err != nil {
			return err
		}
	}
	c.open = true
	if _, err := c.conn.Exec(ctx, "begin isolation level read committed; "+transactionSettings+lockStatement(c.table())); err != nil {
		return err
	}
	now, err := lookAt(ctx, c.conn, c.place)
	switch {
	case err != nil:
		return err
	case now.oid != c.found.oid, now.stored != c.found.stored, now.Rows != c.found.Rows:
		return table.ErrMoved
	case !now.Exists():
		return nil
	}
	return c.checkColumns(ctx)
}

// checkColumns matters because a binary COPY takes any eight bytes for any type of that size.
func (c *change) checkColumns(ctx context.Context) error {
	if _, err := c.conn.Exec(ctx, "lock table "+c.table()+" in row exclusive mode"); err != nil {
		return err
	}
	rows, _ := c.conn.Query(ctx, // ForEachRow reports the error
		"select attname, format_type(atttypid, atttypmod) from pg_attribute where attrelid = $1 and attnum > 0", c.found.oid)
	c.attributes = map[string]string{}
	var name, kind string
	if _, err := pgx.ForEachRow(rows, []any{&name, &kind}, func() error { c.attributes[name] = kind; return nil }); err != nil {
		return err
	}
	for _, wanted := range c.found.attributes() {
		if c.attributes[wanted.name] != wanted.kind {
			return table.Refuse("its column %s has been dropped, renamed or given a type other than %s; "+
				"undo a renaming, and otherwise drop the table, which is then built again", quote(wanted.name), wanted.kind)
		}
	}
	return nil
}

func (c *change) Delete(ctx context.Context, loads []table.Load) error {
	return c.write(ctx, func() error {
		var batch pgx.Batch
		batch.Queue("set local enable_seqscan = off") // a table that was just filled has no statistics
		statement := fmt.Sprintf("delete from %s where %s = $1 and %s = any($2::bigint[])", c.table(), table.SourceColumn, table.GenerationColumn)
		generations := map[string][]int64{}
		for _, load := range loads {
			generations[load.Source] = append(generations[load.Source], int64(load.Generation))
		}
		for source, replaced := range generations {
			batch.Queue(statement, source, replaced).Exec(func(done pgconn.CommandTag) error {
				c.next.Rows -= done.RowsAffected()
				return nil
			})
		}
		return c.conn.SendBatch(ctx, &batch).Close()
	})
}

func (c *change) Append(ctx context.Context, batches table.Batches) error {
	return c.write(ctx, func() error {
		rows, err := c.copyInto(ctx, c.table(), batches)
		c.next.Rows += rows
		return err
	})
}

func (c *change) Commit(ctx context.Context, state table.State) error {
	return c.write(ctx, func() error {
		if !c.found.Exists() { // an index is built faster than it is kept up
			if _, err := c.conn.Exec(ctx, "create index on "+c.table()+" ("+table.SourceColumn+")"); err != nil {
				return err
			}
		}
		c.next.State = state
		if err := c.store(ctx); err != nil {
			return err
		}
		_, err := c.conn.Exec(ctx, "commit")
		c.open = false
		return err
	})
}

func (c *change) Rollback() {
	if !c.open {
		return
	}
	ctx, cancel := context.WithTimeout(context.Background(), farewell)
	defer cancel()
	if _, err := c.conn.Exec(ctx, "rollback"); err != nil {
		c.target.Close()
	}
}
