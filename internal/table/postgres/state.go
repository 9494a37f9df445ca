package postgres

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/fnv"

	"github.com/jackc/pgx/v5"

	"arrowfeed/feed"
	"arrowfeed/internal/table"
)

// stateTable has a row for each synced table of its schema. That names the table
// as a regclass, which follows a rename and a restore, and never fits a table made later.
const stateTable = "_arrowfeed_tables"

// record is what stateTable says of a table.
type record struct {
	table.State
	// Names has PostgreSQL's name for each of the Columns, or "" for one that found no room.
	Names []string `json:"names"`
	Rows  int64    `json:"rows"`
}

// look is what is found of a table, without any lock.
type look struct {
	record
	// stored is the record's text, and "" if the table does not exist.
	stored string
	oid    uint32
}

// place is where the table is.
type place struct{ schema, name string }

func (p place) table() string  { return quote(p.schema, p.name) }
func (p place) states() string { return quote(p.schema, stateTable) }

func (t *target) locate(ctx context.Context) (place, error) {
	at := place{t.schema, t.name}
	if at.schema != "" {
		return at, nil
	}
	if err := t.conn.QueryRow(ctx, "select coalesce(current_schema(), '')").Scan(&at.schema); err != nil || at.schema != "" {
		return at, err
	}
	return at, table.Refuse("the search path has no schema; name the table as SCHEMA.NAME")
}

func lookAt(ctx context.Context, conn *pgx.Conn, at place) (found look, err error) {
	var hasStates, isEmpty bool
	// to_regclass would not do: it answers from a cache that waiting for an advisory lock does not refresh.
	err = conn.QueryRow(ctx, `select coalesce(max(c.oid) filter (where relname = $2), 0), count(*) filter (where relname = $3) > 0,
			coalesce(bool_or(pg_relation_size(c.oid) = 0) filter (where relname = $2), false)
		from pg_class c join pg_namespace n on n.oid = relnamespace where nspname = $1 and relname in ($2, $3)`,
		at.schema, at.name, stateTable).Scan(&found.oid, &hasStates, &isEmpty)
	if err != nil || found.oid == 0 {
		return found, err
	}
	if hasStates {
		err = conn.QueryRow(ctx, "select state from "+at.states()+" where relation = $1::oid::regclass", found.oid).Scan(&found.stored)
	}
	if !hasStates || errors.Is(err, pgx.ErrNoRows) {
		return found, table.Refuse("it exists, and was not made by a sync; name another table, or drop this one")
	}
	if err != nil {
		return found, err
	}
	if err := json.Unmarshal([]byte(found.stored), &found.record); err != nil {
		return found, table.Refuse("its row in %s cannot be read: %w; drop the table, and it is built again", stateTable, err)
	}
	if truncated := isEmpty && found.Rows > 0; truncated {
		found.Position, found.Rows = feed.Position{}, 0
	}
	return found, nil
}

// prepareSchema commits by itself, so that one table's first sync holds up no other's.
func prepareSchema(ctx context.Context, conn *pgx.Conn, at place) error {
	return pgx.BeginFunc(ctx, conn, func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, lockStatement(at.states())); err != nil {
			return err
		}
		var hasSchema, hasStates bool
		// "If not exists" would need the privilege all the same.
		err := tx.QueryRow(ctx, `select count(n.oid) > 0, count(c.oid) > 0
			from pg_namespace n left join pg_class c on c.relnamespace = n.oid and c.relname = $2 where n.nspname = $1`,
			at.schema, stateTable).Scan(&hasSchema, &hasStates)
		if err == nil && !hasSchema {
			_, err = tx.Exec(ctx, "create schema "+quote(at.schema))
		}
		if err == nil && !hasStates {
			_, err = tx.Exec(ctx, "create table "+at.states()+" (relation regclass primary key, state text not null)")
		}
		return err
	})
}

// lockStatement waits for a lock that only syncs take, and that lasts until the transaction ends.
func lockStatement(name string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte("arrowfeed " + name)) // it cannot fail
	return fmt.Sprintf("select pg_advisory_xact_lock(%d)", int64(sum.Sum64()>>1))
}

func (c *change) store(ctx context.Context) error {
	text, err := json.Marshal(c.next)
	if err != nil {
		return err
	}
	if !c.found.Exists() {
		if _, err := c.conn.Exec(ctx, "delete from "+c.states()+" where not exists (select from pg_class where oid = relation)"); err != nil {
			return err
		}
	}
	_, err = c.conn.Exec(ctx, "insert into "+c.states()+" values ($1::text::regclass, $2) on conflict (relation) do update set state = excluded.state",
		c.table(), string(text))
	return err
}
