// Package postgres stores a feed's table in PostgreSQL.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"

	"arrowfeed/internal/config"
	"arrowfeed/internal/table"
)

const (
	connectTimeout = 10 * time.Second
	// farewell bounds what is said to a server that may be gone.
	farewell = 2 * time.Second
)

// target is one table. It connects when it is first used, and again after a connection is lost.
type target struct {
	settings *pgx.ConnConfig
	// schema is "" for the first of the search path.
	schema, name string
	conn         *pgx.Conn
}

// Open checks a table's address and name. It sends nothing.
func Open(_ context.Context, _ config.Config, t config.Table) (table.Target, error) {
	settings, err := ParseAddress(t.To)
	if err != nil {
		return nil, err
	}
	to := &target{settings: settings, name: t.Name()}
	if schema, name, qualified := strings.Cut(to.name, "."); qualified {
		to.schema, to.name = schema, name
	}
	if !isIdentifier(to.name) || to.schema != "" && !isIdentifier(to.schema) {
		return nil, fmt.Errorf("PostgreSQL takes names of up to %d bytes, with no NUL; give the table another", longestName)
	}
	return to, nil
}

// ParseAddress reads a URL. Its errors quote none of it, since a password could be anywhere in one that is malformed.
func ParseAddress(address string) (*pgx.ConnConfig, error) {
	_, rest, _ := strings.Cut(address, "://")
	if end := strings.IndexAny(rest, "/?#"); end >= 0 && strings.Contains(rest[end:], "@") {
		return nil, errors.New("the address has an @ after its host; percent-encode that, and any / ? or # in the password")
	}
	settings, err := pgx.ParseConfig(address)
	if err != nil {
		return nil, errors.New("the address is not one that PostgreSQL takes; write postgres://USER@HOST:PORT/DATABASE, " +
			"and check its port, its parameters such as sslmode, and the files that those name")
	}
	if settings.ConnectTimeout == 0 {
		settings.ConnectTimeout = connectTimeout
	}
	// Prepared statements would outlast a change of types, and do not pass every pooler.
	settings.DefaultQueryExecMode = pgx.QueryExecModeExec
	settings.RuntimeParams["client_encoding"] = "UTF8"
	if settings.RuntimeParams["application_name"] == "" {
		settings.RuntimeParams["application_name"] = "arrowfeed"
	}
	return settings, nil
}

func (t *target) connect(ctx context.Context) (err error) {
	if t.conn != nil && !t.conn.IsClosed() {
		return nil
	}
	if t.conn, err = pgx.ConnectConfig(ctx, t.settings); err != nil {
		return err
	}
	if encoding := t.conn.PgConn().ParameterStatus("server_encoding"); encoding != "UTF8" {
		t.Close()
		return table.Refuse("the database has the encoding %s, which cannot hold all text; use one created with ENCODING 'UTF8'", encoding)
	}
	return nil
}

// Close ends the connection, and with it any transaction.
func (t *target) Close() {
	if t.conn != nil {
		ctx, cancel := context.WithTimeout(context.Background(), farewell)
		defer cancel()
		_ = t.conn.Close(ctx) // the server rolls back either way
	}
}

// lastingFaults are the starts of the SQLSTATEs that waiting does not cure, with their cures. The first that fits counts.
var lastingFaults = []struct{ codes, cure string }{
	{"28 3D", "check the user, the password and the database in the address"},
	{"42704", "check the parameters in the address, of which any that the driver does not know is taken for a setting of the server"},
	{"42501 3F 25", "the user needs CREATE on the schema, and must own the table, on a server that takes writes"},
	{"23 P0", "drop or loosen that constraint or trigger"},
	{"0A 2B 22 42 54 55000", "drop the view, index, default, policy or generated column of yours that is in the way, let the sync run, and create it again"},
}

// explain tells refusals from outages. It leaves alone an error that is not the server's.
func explain(err error) error {
	refusal, answered := errors.AsType[*pgconn.PgError](err)
	const idleTooLong = "25P03"
	if !answered || refusal.Code == idleTooLong {
		return err
	}
	fits := func(codes string) bool {
		return slices.ContainsFunc(strings.Fields(codes), func(start string) bool { return strings.HasPrefix(refusal.Code, start) })
	}
	said := refusal.Message
	if fits("0A 2B") && refusal.Detail != "" { // it names the view; for others it could quote a row
		said += " (" + refusal.Detail + ")"
	}
	for _, fault := range lastingFaults {
		if fits(fault.codes) {
			return table.Refuse("PostgreSQL says: %s; %s", said, fault.cure)
		}
	}
	return err
}

func quote(names ...string) string { return pgx.Identifier(names).Sanitize() }
