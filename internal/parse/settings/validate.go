package settings

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/ianaindex"

	"arrowfeed/internal/base/problem"
	"arrowfeed/internal/schema"
)

// Validate returns every problem with the definition, by its path below the parser.
func (s Parser) Validate() problem.List {
	var p problem.List
	p.UnsetOrOneOf("format", s.Format, "auto", "csv", "json", "xlsx", "parquet")
	p.UnsetOrOneOf("orient", s.Orient, "auto", "records", "columns")
	if s.Orient == "columns" && s.RecordsPath != nil {
		p.Add("orient", "is columns although records_path is set; remove one of them")
	}
	p.UnsetOrOneOf("on_error", s.OnError, "rescue", "fail")
	if s.Encoding != "" {
		_, err := LookupEncoding(s.Encoding)
		p.Check("encoding", err)
	}
	s.validateDialect(&p)
	s.validateWidths(&p)
	s.validateRows(&p)
	s.validateValues(&p)
	s.validateColumns(&p)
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

func (s Parser) validateDialect(p *problem.List) {
	var delimiter Delimiter
	if s.Delimiter != "" {
		var err error
		delimiter, err = ParseDelimiter(s.Delimiter)
		p.Check("delimiter", err)
	}
	for i, candidate := range s.Delimiters {
		if d, err := ParseDelimiter(candidate); err != nil || d.Pattern != nil {
			p.Add(fmt.Sprintf("delimiters[%d]", i), "%q is not one character or the name of one", candidate)
		}
	}
	validateMark(p, "quote", s.Quote, delimiter)
	validateMark(p, "escape", s.Escape, delimiter)
}

func (s Parser) validateWidths(p *problem.List) {
	const widest = 1 << 20
	for i, width := range s.Widths {
		p.Within(fmt.Sprintf("widths[%d]", i), int64(width), 1, widest)
	}
	if len(s.Widths) > 0 && (s.Delimiter != "" || len(s.Delimiters) > 0) {
		p.Add("widths", "is set together with a delimiter; remove one of them")
	}
}

func validateMark(p *problem.List, key string, setting *string, delimiter Delimiter) {
	if setting == nil {
		return
	}
	switch mark := Mark(*setting); {
	case mark == "":
	case len(mark) > 1, mark[0] <= ' ', strings.ContainsAny(mark, "0123456789+-."):
		p.Add(key, "%q is not one visible ASCII character that numbers do not use; use none to turn it off", mark)
	case mark == delimiter.Text:
		p.Add(key, "%q is also the delimiter; choose another character", mark)
	}
}

func (s Parser) validateRows(p *problem.List) {
	const lastLine = 1 << 30
	p.UnsetOrOneOf("header", strings.ToLower(string(s.Header)), "auto", "true", "false")
	p.Within("first_data_row", int64(s.FirstDataRow), 0, lastLine)
	p.Within("header_rows", int64(s.HeaderRows), 0, lastLine)
	aboveData := func(key string, row *int) {
		if row == nil {
			return
		}
		p.Within(key, int64(*row), 0, lastLine)
		if s.FirstDataRow > 0 && *row >= s.FirstDataRow {
			p.Add(key, "line %d is not above first_data_row, which is line %d", *row, s.FirstDataRow)
		}
	}
	aboveData("header_row", s.HeaderRow)
	aboveData("units_row", s.UnitsRow)
	if s.HeaderRow != nil && *s.HeaderRow > 0 && strings.EqualFold(string(s.Header), "false") {
		p.Add("header_row", "is set although header is false; remove one of them")
	}
}

func (s Parser) validateValues(p *problem.List) {
	p.UnsetOrOneOf("decimal", s.Decimal, "dot", "comma", ".", ",")
	p.UnsetOrOneOf("date_order", s.DateOrder, "dmy", "mdy", "ymd")
	if s.CenturyStart != 0 {
		p.Within("century_start", int64(s.CenturyStart), 1000, 9000)
	}
	if s.Thousands != nil {
		switch mark := Mark(*s.Thousands); {
		case utf8.RuneCountInString(mark) > 1 || strings.ContainsAny(mark, "0123456789+-"):
			p.Add("thousands", "%q is not a grouping character; use one such as , . ' or space, or none", mark)
		case mark != "" && mark == Mark(s.Decimal):
			p.Add("thousands", "%q is also the decimal mark; choose another character", mark)
		}
	}
}

func (s Parser) validateColumns(p *problem.List) {
	declared := map[string]bool{}
	for i, column := range s.Columns {
		key := fmt.Sprintf("columns[%d]", i)
		name := string(column.Name)
		p.Require(name != "" && !declared[name], key+".name", "each entry needs a name of its own")
		declared[name] = true
		if column.Type != "" && column.Type != "auto" {
			t, err := schema.ParseType(column.Type)
			p.Check(key+".type", err)
			if t.IsNested() {
				p.Add(key+".type", "lists and structs are inferred from JSON and cannot be declared")
			}
		}
	}
}

func (s Parser) validateLimits(p *problem.List) {
	// Cells are addressed by 32-bit offsets, and a record may be copied beside itself.
	validateSize(p, "max_record_bytes", int64(s.MaxRecordBytes), 256<<20)
	p.Within("max_columns", int64(s.MaxColumns), 0, 200_000)
	p.Within("max_depth", int64(s.MaxDepth), 0, 1000)
	p.Within("max_expansion", int64(s.MaxExpansion), 0, 1<<30)
	validateSize(p, "max_workbook_bytes", s.MaxWorkbookBytes, 1<<40)
	validateSize(p, "max_archive_bytes", s.MaxArchiveBytes, 1<<40)
	validateSize(p, "max_pivot_bytes", s.MaxPivotBytes, 3<<30)
	limits := s.WithDefaults()
	p.Within("max_broken_rows", *limits.MaxBrokenRows, 0, 1<<62)
	percent := *limits.MaxBrokenPercent
	p.Require(percent >= 0 && percent <= 100, "max_broken_percent", "%v is out of range; use a number from 0 to 100", percent)
}

func validateSize(p *problem.List, key string, size, most int64) {
	p.Require(0 <= size && size <= most, key, "%s is out of range; use a size from 0 to %s", exactSize(size), exactSize(most))
}

// exactSize never rounds, or a size just past a limit would read as the limit.
func exactSize(bytes int64) string {
	units := []struct {
		name  string
		bytes int64
	}{{"TiB", 1 << 40}, {"TB", 1e12}, {"GiB", 1 << 30}, {"GB", 1e9}, {"MiB", 1 << 20}, {"MB", 1e6}}
	for _, unit := range units {
		if bytes%unit.bytes == 0 {
			return fmt.Sprintf("%d%s", bytes/unit.bytes, unit.name)
		}
	}
	return fmt.Sprintf("%d bytes", bytes)
}
