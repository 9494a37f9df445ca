// Package rescue keeps what does not fit a row's columns: it writes the
// _rescued column.
package rescue

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"arrowfeed/internal/base/jsontext"
)

// Misfit is a cell that was left null, or rounded.
type Misfit struct {
	Row    int
	Column string
	// Inner is the path from the column to a value nested in it, such as .tags[2].
	Inner        string
	Text, Reason string
	// Harmless says that the cell is no sign of a broken row, as a dead sensor's ERR is not.
	Harmless bool
}

// Under makes the misfit's column a member of a parent, unless the misfit is already an element.
func (m *Misfit) Under(parent string) {
	if m.Column != "" {
		m.Inner = "." + m.Column + m.Inner
	}
	m.Column = parent
}

// Element makes the misfit's column an element of a list.
func (m *Misfit) Element(position int) {
	m.Column = ""
	m.Inner = "[" + strconv.Itoa(position) + "]" + m.Inner
}

// Path names a member of a struct, or the elements of a list.
func Path(parent, name string, element bool) string {
	switch {
	case element:
		return parent + "[]"
	case parent == "":
		return name
	}
	return parent + "." + name
}

// Entry is the content of one _rescued cell.
type Entry struct {
	Line    int64
	Misfits []Misfit
	Extra   []string
	Raw     string
	Reasons []string // beside those of the misfits
}

// Reason says all that is wrong with the row.
func (e *Entry) Reason() string {
	const mostExplained = 3
	reasons := slices.Clip(e.Reasons)
	explained := 0
	for _, m := range e.Misfits {
		if m.Reason == "" {
			continue
		}
		explained++
		if explained <= mostExplained {
			reasons = append(reasons, m.Column+m.Inner+" "+m.Reason)
		}
	}
	if explained > mostExplained {
		reasons = append(reasons, "and "+strconv.Itoa(explained-mostExplained)+" more")
	}
	return strings.Join(reasons, "; ")
}

// AppendJSON writes the entry.
func (e *Entry) AppendJSON(dst []byte) []byte {
	dst = append(dst, '{')
	if e.Line > 0 {
		dst = append(dst, `"line":`...)
		dst = append(strconv.AppendInt(dst, e.Line, 10), ',')
	}
	if len(e.Misfits) > 0 {
		dst = append(dst, `"values":{`...)
		for _, m := range e.Misfits {
			dst = append(jsontext.AppendQuoted(dst, m.Column+m.Inner), ':')
			dst = append(jsontext.AppendQuoted(dst, m.Text), ',')
		}
		dst = append(dst[:len(dst)-1], "},"...)
	}
	if len(e.Extra) > 0 {
		dst = append(dst, `"extra":[`...)
		for _, field := range e.Extra {
			dst = append(jsontext.AppendQuoted(dst, field), ',')
		}
		dst = append(dst[:len(dst)-1], "],"...)
	}
	if e.Raw != "" {
		dst = append(dst, `"raw":`...)
		dst = append(jsontext.AppendQuoted(dst, e.Raw), ',')
	}
	dst = append(dst, `"reason":`...)
	return append(jsontext.AppendQuoted(dst, e.Reason()), '}')
}

// Parse reads a stored entry, so that more can be added to it. Text that is not an entry is kept as Raw.
func Parse(stored string) Entry {
	var read struct {
		Line        int64
		Values      map[string]string
		Extra       []string
		Raw, Reason string
	}
	if json.Unmarshal([]byte(stored), &read) != nil {
		return Entry{Raw: stored}
	}
	e := Entry{Line: read.Line, Extra: read.Extra, Raw: read.Raw, Reasons: []string{read.Reason}}
	for _, column := range slices.Sorted(maps.Keys(read.Values)) {
		e.Misfits = append(e.Misfits, Misfit{Column: column, Text: read.Values[column]})
	}
	return e
}
