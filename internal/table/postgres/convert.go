package postgres

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"
	"github.com/apache/arrow/go/v17/arrow/memory"
	"github.com/jackc/pgx/v5/pgconn"

	"arrowfeed/internal/schema/celltext"
	"arrowfeed/internal/schema/conform"
	"arrowfeed/internal/schema/rescue"
	"arrowfeed/internal/table"
)

// This file reads a table's rows back into Arrow, so that the reader's own converters give them their new types.

const (
	// A fetch starts small, and grows towards so many bytes.
	firstFetch = 16
	fetchBytes = 4 << 20
)

// convertAside converts the rows that have a value in any of some columns.
func (c *change) convertAside(ctx context.Context, retyped []int) error {
	filled := []string{hasUnstored}
	for _, i := range retyped {
		if name := c.found.Names[i]; name != "" {
			filled = append(filled, quote(name)+" is not null")
		}
	}
	if err := c.makeAside(ctx); err != nil {
		return err
	}
	_, err := c.conn.Exec(ctx, fmt.Sprintf("declare old_rows no scroll cursor for select %s from %s where %s",
		list(c.found.attributes(), attribute.quoted), c.table(), strings.Join(filled, " or ")))
	for count := firstFetch; err == nil; {
		old := newFetched(c.found.record)
		if err := old.read(c.conn.PgConn().ExecParams(ctx, fmt.Sprintf("fetch %d from old_rows", count), nil, nil, nil, nil)); err != nil {
			return err
		}
		if len(old.keys) == 0 {
			_, err = c.conn.Exec(ctx, "close old_rows")
			break
		}
		count = max(min(2*count, fetchBytes*len(old.keys)/old.bytes), 1)
		_, err = c.copyRows(ctx, aside, func(e *encoder) error {
			converted, err := conform.Record(old.batch(), c.next.Columns)
			if err != nil {
				return err
			}
			return e.encode(converted, func(row int) key { return old.keys[row] })
		})
	}
	return err
}

// fetched is some rows of a table, under the columns that it has.
type fetched struct {
	record
	builder *array.RecordBuilder
	keys    []key
	misfits []rescue.Misfit
	// bytes is about what the rows take in memory.
	bytes int
}

func newFetched(r record) *fetched {
	return &fetched{record: r, builder: array.NewRecordBuilder(memory.DefaultAllocator, r.Columns.Arrow())}
}

func (f *fetched) read(result *pgconn.ResultReader) (err error) {
	for err == nil && result.NextRow() {
		err = f.add(result.Values())
	}
	if _, closeErr := result.Close(); closeErr != nil {
		return closeErr
	}
	if err != nil {
		return table.Refuse("a row is not as the sync left it: %w; put it right, or drop the table and it is built again", err)
	}
	return nil
}

func (f *fetched) add(values [][]byte) error {
	generation, generationErr := strconv.Atoi(string(values[1]))
	number, numberErr := strconv.ParseInt(string(values[2]), 10, 64)
	entry, unstored, entryErr := splitEntry(values[len(values)-1])
	if err := errors.Join(generationErr, numberErr, entryErr); err != nil {
		return err
	}
	row := len(f.keys)
	f.keys = append(f.keys, key{table.Load{Source: string(values[0]), Generation: generation}, number})
	f.bytes += len(values[0]) + len(values[len(values)-1]) + 16*len(f.Columns)
	values = values[len(keyAttributes):]
	for i, column := range f.Columns {
		text, present := unstored[column.Name]
		if f.Names[i] != "" {
			if !present {
				text, present = string(values[0]), values[0] != nil
			}
			values = values[1:]
		}
		f.bytes += len(text)
		if !present {
			f.builder.Field(i).AppendNull()
		} else if !celltext.Append(f.builder.Field(i), text) {
			f.misfits = append(f.misfits, rescue.Misfit{Row: row, Column: column.Name, Text: text, Reason: "does not fit " + column.Type.String()})
		}
	}
	if entries := f.builder.Field(len(f.Columns)).(*array.StringBuilder); entry == "" {
		entries.AppendNull()
	} else {
		entries.Append(entry)
	}
	return nil
}

func (f *fetched) batch() arrow.Record {
	built := f.builder.NewRecord()
	columns := built.Columns()
	last := len(columns) - 1
	entries := array.MakeFromData(conform.WithMisfits(columns[last].(*array.String), f.misfits))
	return array.NewRecord(built.Schema(), append(columns[:last:last], entries), built.NumRows())
}
