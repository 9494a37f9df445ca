package detect

import (
	"bytes"
	"slices"

	"arrowfeed/internal/parse/convert/value"
)

// isLoneCell reports whether a row is one cell, as a title or the name of a single column is.
func (r *row) isLoneCell() bool { return r.width == 1 && !r.comment }

// isOneColumn reports whether hardly any row is split.
func (t *text) isOneColumn() bool {
	wider := 0
	for i := range t.rows {
		r := &t.rows[i]
		// A header may have names for fields that no row has used yet.
		namesUnused := i == 0 && t.width == 1 && r.debris() > 0
		if r.width > 1 && !r.comment && !namesUnused {
			wider++
		}
	}
	return wider*20 <= t.count()
}

func (t *text) holdsMoments() bool {
	body := t.body(0)
	return len(body) > 0 && !slices.ContainsFunc(body, func(i int) bool { return value.TimeFormats([]byte(t.at(i).cells[0]), "") == nil })
}

// splitsOneNumber reports whether commas have cut a lone named column of numbers such as 12,5 in two.
func (t *text) splitsOneNumber() bool {
	if t.width != 2 || t.delimiter() != "," || !t.rows[0].isLoneCell() {
		return false
	}
	for i := 1; i < len(t.rows); i++ {
		if r := &t.rows[i]; !r.blank && !looksLikeNumber(string(r.written)) {
			return false
		}
	}
	return true
}

// splitsOneTextColumn reports whether one word stands right above lines such as "Smith, John", "red|blue" or "0a:1b:2c".
func (t *text) splitsOneTextColumn(from int64) bool {
	top := &t.rows[0]
	isOneWord := top.width == 1 && top.counts(from) && !bytes.ContainsAny(top.written, " [")
	if !isOneWord || t.count() < 2 || t.rows[1].width == 1 {
		return false
	}
	hasValues := slices.ContainsFunc(t.body(from), func(i int) bool { return t.at(i).hasValues() })
	switch t.delimiter() {
	case ":":
		return true
	case "|":
		return !hasValues
	}
	return !hasValues && t.padsWithSpace()
}
