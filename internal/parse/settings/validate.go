package settings

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"

	"arrowfeed/internal/schema"
)

// Problem is one invalid setting.
type Problem struct {
	Key     string // a path below the parser, such as columns[2].type
	Message string
}

func (p Problem) Error() string { return p.Key + ": " + p.Message }

type problems []Problem

func (p *problems) add(key, format string, args ...any) {
	*p = append(*p, Problem{key, fmt.Sprintf(format, args...)})
}

func (p *problems) check(key string, err error) {
	if err != nil {
		p.add(key, "%v", err)
	}
}

func (p *problems) oneOf(key, value string, allowed ...string) {
	if value != "" && !slices.Contains(allowed, value) {
		p.add(key, "%q is not one of %s", value, strings.Join(allowed, ", "))
	}
}

func (p *problems) within(key string, value, most int64) {
	if value < 0 || value > most {
		p.add(key, "%d is out of range; use a number from 0 to %d", value, most)
	}
}

// Validate returns every problem with the definition.
func (s Parser) Validate() []Problem {
	var p problems
	p.oneOf("format", s.Format, "auto", "csv", "json", "xlsx")
	p.oneOf("on_error", s.OnError, "rescue", "fail")
	if s.Encoding != "" {
		_, err := LookupEncoding(s.Encoding)
		p.check("encoding", err)
	}
	s.validateDialect(&p)
	s.validateRows(&p)
	s.validateValues(&p)
	s.validateLimits(&p)
	return p
}

// LookupEncoding finds an encoding by its web or IANA label.
func LookupEncoding(label string) (encoding.Encoding, error) {
	if found, err := htmlindex.Get(label); err == nil {
		return found, nil
	}
	if found, err := ianaindex.IANA.Encoding(label); err == nil && found != nil {
		return found, nil
	}
	return nil, fmt.Errorf("%q is not a known encoding; use a label such as utf-8, windows-1252, iso-8859-2 or shift_jis", label)
}

func (s Parser) validateDialect(p *problems) {
	var delimiter Delimiter
	if s.Delimiter != "" {
		var err error
		delimiter, err = ParseDelimiter(s.Delimiter)
		p.check("delimiter", err)
	}
	for i, candidate := range s.Delimiters {
		if d, err := ParseDelimiter(candidate); err != nil || d.Pattern != nil {
			p.add(fmt.Sprintf("delimiters[%d]", i), "%q is not one character or the name of one", candidate)
		}
	}
	character := func(key string, setting *string) {
		if setting == nil {
			return
		}
		switch mark := Mark(*setting); {
		case len(mark) > 1 || mark != "" && (mark[0] <= ' ' || strings.ContainsAny(mark, "0123456789+-.")):
			p.add(key, "%q is not one visible ASCII character that numbers do not use; use none to turn it off", mark)
		case mark != "" && mark == delimiter.Text:
			p.add(key, "%q is also the delimiter; choose another character", mark)
		}
	}
	character("quote", s.Quote)
	character("escape", s.Escape)
}

func (s Parser) validateRows(p *problems) {
	const lastLine = 1 << 30
	p.oneOf("header", strings.ToLower(string(s.Header)), "auto", "true", "false")
	p.within("first_data_row", int64(s.FirstDataRow), lastLine)
	p.within("header_rows", int64(s.HeaderRows), lastLine)
	aboveData := func(key string, row *int) {
		if row == nil {
			return
		}
		p.within(key, int64(*row), lastLine)
		if s.FirstDataRow > 0 && *row >= s.FirstDataRow {
			p.add(key, "line %d is not above first_data_row, which is line %d", *row, s.FirstDataRow)
		}
	}
	aboveData("header_row", s.HeaderRow)
	aboveData("units_row", s.UnitsRow)
	if s.HeaderRow != nil && *s.HeaderRow > 0 && strings.EqualFold(string(s.Header), "false") {
		p.add("header_row", "is set although header is false; remove one of them")
	}
}

func (s Parser) validateValues(p *problems) {
	p.oneOf("decimal", s.Decimal, "dot", "comma", ".", ",")
	p.oneOf("date_order", s.DateOrder, "dmy", "mdy", "ymd")
	if s.Thousands != nil {
		switch mark := Mark(*s.Thousands); {
		case utf8.RuneCountInString(mark) > 1 || strings.ContainsAny(mark, "0123456789+-"):
			p.add("thousands", "%q is not a grouping character; use one such as , . ' or space, or none", mark)
		case mark != "" && mark == Mark(s.Decimal):
			p.add("thousands", "%q is also the decimal mark; choose another character", mark)
		}
	}
	declared := map[string]bool{}
	for i, column := range s.Columns {
		key := fmt.Sprintf("columns[%d]", i)
		if name := string(column.Name); name == "" || declared[name] {
			p.add(key+".name", "each entry needs a name of its own")
		}
		declared[string(column.Name)] = true
		if column.Type != "" && column.Type != "auto" {
			t, err := schema.ParseType(column.Type)
			p.check(key+".type", err)
			if t.IsNested() {
				p.add(key+".type", "lists and structs are inferred from JSON and cannot be declared")
			}
		}
	}
}

func (s Parser) validateLimits(p *problems) {
	// Cells are addressed by 32-bit offsets, and a record may be copied beside itself.
	p.within("max_record_bytes", int64(s.MaxRecordBytes), 256<<20)
	p.within("max_columns", int64(s.MaxColumns), 200_000)
	p.within("max_depth", int64(s.MaxDepth), 1000)
	p.within("max_expansion", int64(s.MaxExpansion), 1<<30)
	p.within("max_workbook_bytes", s.MaxWorkbookBytes, 1<<40)
	p.within("max_pivot_bytes", s.MaxPivotBytes, 3<<30)
	limits := s.WithDefaults()
	p.within("max_broken_rows", *limits.MaxBrokenRows, 1<<62)
	if percent := *limits.MaxBrokenPercent; !(percent >= 0 && percent <= 100) {
		p.add("max_broken_percent", "%v is out of range; use a number from 0 to 100", percent)
	}
}
