package load

import (
	"errors"
	"iter"
	"slices"

	"github.com/apache/arrow/go/v17/arrow"
	"github.com/apache/arrow/go/v17/arrow/array"

	"arrowfeed/internal/parse"
	"arrowfeed/internal/schema"
	"arrowfeed/internal/sink/stored"
)

// This file finds what the first release's undecided columns can still become. It sends nothing.

// survey is a feed's columns, of which the Unsurveyed ones narrow with each stored batch that it is shown.
type survey struct {
	surveyor  *parse.Surveyor
	columns   schema.Schema
	bytesLeft int64
}

var errOverBudget = errors.New("the feed has stored too much to survey")

// hasUnsurveyed looks at every depth. A column stops being Unsurveyed as soon as it is text for good.
func hasUnsurveyed(columns schema.Schema) bool {
	return slices.ContainsFunc(columns, func(f schema.Field) bool { return f.Unsurveyed || hasUnsurveyed(f.Fields) })
}

// read takes one load's batches, for as long as they can tell anything. Rows that have expired will never be read again.
func (s *survey) read(batches iter.Seq2[arrow.Record, error]) error {
	for batch, err := range batches {
		if errors.Is(err, stored.ErrExpired) {
			return nil
		}
		if err != nil {
			return err
		}
		for _, values := range batch.Columns() {
			s.bytesLeft -= int64(values.Data().SizeInBytes())
		}
		if s.bytesLeft < 0 {
			return errOverBudget
		}
		s.columns = s.narrowMembers(s.columns, batch.Schema().Fields(), batch.Columns())
		if !hasUnsurveyed(s.columns) {
			return nil
		}
	}
	return nil
}

func (s *survey) narrowMembers(columns schema.Schema, fields []arrow.Field, values []arrow.Array) schema.Schema {
	names := make([]string, len(fields))
	for n, field := range fields {
		names[n] = field.Name
	}
	columns = slices.Clone(columns)
	for n, i := range columns.Match(names) {
		if i >= 0 {
			columns[i] = s.narrow(columns[i], values[n])
		}
	}
	return columns
}

func (s *survey) narrow(column schema.Field, values arrow.Array) schema.Field {
	if values.NullN() == values.Len() {
		return column
	}
	if column.Unsurveyed {
		if text, isText := values.(*array.String); isText {
			return s.surveyor.Narrow(column, text)
		}
		return column.Narrowed(nil)
	}
	if nested, isNested := values.DataType().(arrow.NestedType); isNested && hasUnsurveyed(column.Fields) {
		var children []arrow.Array
		for _, child := range values.Data().Children() {
			children = append(children, array.MakeFromData(child))
		}
		column.Fields = s.narrowMembers(column.Fields, nested.Fields(), children)
	}
	return column
}

// concluded returns a feed's columns with none left Unsurveyed. Those that found lacks are text for good.
func concluded(feed, found schema.Schema) schema.Schema {
	feed = slices.Clone(feed)
	for n, i := range found.Match(feed.Names()) {
		var result schema.Field
		if i >= 0 {
			result = found[i]
		}
		feed[n].Fields = concluded(feed[n].Fields, result.Fields)
		if feed[n].Unsurveyed {
			feed[n] = surveyed(feed[n], result)
		}
	}
	return feed
}

func surveyed(column, found schema.Field) schema.Field {
	// Text with a single reading was not in doubt: the release had no such reading, or saw a mixture. It stays as it reads.
	_, hasOneReading := found.Possible.Proved()
	if !found.Open || hasOneReading {
		return column.Narrowed(nil)
	}
	column.Unsurveyed = false
	column.Possible = found.Possible
	return column
}
