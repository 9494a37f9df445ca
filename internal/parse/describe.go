package parse

import (
	"regexp"
	"slices"

	"arrowfeed/internal/parse/format/csv"
	"arrowfeed/internal/parse/format/json"
	"arrowfeed/internal/parse/settings"
	"arrowfeed/internal/parse/shape/table"
)

// Description is how a file is being read.
type Description struct {
	Format      string `json:"format"`
	Compression string `json:"compression,omitempty"`
	Archive     string `json:"archive,omitempty"`
	Encoding    string `json:"encoding,omitempty"`
	Delimiter   string `json:"delimiter"`
	// Widths is set for aligned columns.
	Widths  []int  `json:"widths,omitempty"`
	Quote   string `json:"quote"`
	Escape  string `json:"escape"`
	Comment string `json:"comment"`
	// Physical lines or sheet rows; 0 for none.
	HeaderRow    int `json:"header_row"`
	HeaderRows   int `json:"header_rows,omitempty"`
	UnitsRow     int `json:"units_row"`
	FirstDataRow int `json:"first_data_row"`
	// These three are set when all the columns that show them agree.
	Decimal   string `json:"decimal,omitempty"`
	Thousands string `json:"thousands,omitempty"`
	DateOrder string `json:"date_order,omitempty"`

	// Part is the one that the rest describes, in a file that has parts.
	Part        string   `json:"part,omitempty"`
	Sheet       string   `json:"sheet,omitempty"`
	RecordsPath []string `json:"records_path,omitempty"`
	// Reasons explains the settings that were detected.
	Reasons map[string]string `json:"reasons"`
}

func (r *shaped) Describe() Description {
	d := Description{Format: r.name, Compression: r.options.place.compression, Archive: r.options.place.archive, Encoding: r.encoding, Sheet: r.sheet, RecordsPath: r.recordsPath, Reasons: map[string]string{}}
	if layout := r.layout; layout != nil {
		d.HeaderRow, d.HeaderRows, d.UnitsRow, d.FirstDataRow, d.Reasons = layout.HeaderRow, layout.HeaderRows, layout.UnitsRow, int(layout.Line), layout.Reasons
	}
	if layout := r.layout; r.name == "csv" {
		d.Delimiter, d.Quote, d.Escape, d.Comment = layout.Delimiter.Text, csv.MarkText(layout.Quote), csv.MarkText(layout.Escape), layout.CommentMark
		if layout.Aligned != nil {
			d.Widths = layout.Aligned.Widths()
		}
	}
	var decimals, groups, orders []string
	for _, spelling := range r.shaper.Spellings() {
		decimals, groups = append(decimals, map[string]string{".": "dot", ",": "comma"}[spelling.Decimal]), append(groups, spelling.Thousands)
		orders = append(orders, spelling.Order())
	}
	d.Decimal, d.Thousands, d.DateOrder = agreed(decimals), agreed(groups), agreed(orders)
	return d
}

func agreed(values []string) string {
	if values = slices.Compact(slices.DeleteFunc(values, func(v string) bool { return v == "" })); len(values) == 1 {
		return values[0]
	}
	return ""
}

func (r *shaped) Pinned() settings.Parser {
	s, d := r.options.Settings, r.Describe()
	s.Format = d.Format
	orNone := func(mark string) *string {
		if mark == "" {
			mark = "none"
		}
		return &mark
	}
	// Detected positions are not pinned: `widths` would cut a value that is too wide in two.
	if d.Format == "csv" && d.Widths == nil {
		s.Delimiter, s.Delimiters = delimiterSetting(r.layout.Reading().Delimiter), nil
		s.Quote, s.Escape = orNone(d.Quote), orNone(d.Escape)
		// A mark that is set applies among the rows too, so a detected one cannot be pinned.
		if d.Comment == "" {
			s.Comment = orNone(r.layout.Comment)
		}
	}
	if r.layout != nil && len(r.layout.Names) > 0 {
		s.Header, s.HeaderRow, s.UnitsRow, s.FirstDataRow = "", &d.HeaderRow, &d.UnitsRow, d.FirstDataRow
		if d.HeaderRows > 1 {
			s.HeaderRows = d.HeaderRows
		}
	}
	s.Sheet = settings.Literal(d.Sheet)
	if source, ok := r.source.(*json.Source); ok {
		s.RecordsPath = source.PinnedPath()
	}
	if s.Decimal == "" {
		s.Decimal = d.Decimal
	}
	if s.Thousands == nil && d.Thousands != "" && d.Decimal != "" {
		s.Thousands = &d.Thousands
	}
	r.shaper.Pin(&s)
	return s
}

// delimiterSetting escapes a delimiter of several characters, which the setting would read as a regular expression.
func delimiterSetting(d settings.Delimiter) settings.Literal {
	if d.Pattern == nil && len(d.Text) > 1 {
		return settings.Literal(regexp.QuoteMeta(d.Text))
	}
	return settings.DelimiterName(d.Text)
}

func (r *shaped) Columns() []table.Described { return r.shaper.Describe() }
