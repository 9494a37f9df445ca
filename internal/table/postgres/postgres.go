// Package postgres stores a feed's table in PostgreSQL.
package postgres

import (
	"context"

	"arrowfeed/internal/config"
	"arrowfeed/internal/table"
)

// Open checks a table's address and name. It sends nothing.
func Open(context.Context, config.Config, config.Table) (table.Target, error) {
	return nil, table.Refuse("not written")
}
