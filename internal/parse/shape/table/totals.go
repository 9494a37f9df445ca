package table

import (
	"bytes"
	"cmp"
	"slices"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/parse/totals"
)

const (
	unprovedTotal = "it has a total's label, but no whole column adds up to it"
	subtotal      = "it looks like a subtotal"
)

// reckoning judges the last lines of a file, which fit the table but may be totals.
type reckoning struct {
	// readers read each column's numbers.
	readers []*infer.Column
	// sums are of the rows without those that may be subtotals, and withSubtotals of all.
	sums, withSubtotals []totals.Sum
	// subtotals are the positions of those rows, in a file of one block.
	subtotals []int
	// mayRepeat says that subtotals may be in the sums unseen, so that a sum is twice the total.
	mayRepeat bool
}

// reckon skips the totals among a block's last lines, marks the subtotals that they show up, and returns the other lines.
func (t *Table) reckon(block *cells.Block) (kept *cells.Block) {
	r := &reckoning{sums: t.sums.columns, withSubtotals: slices.Clone(t.sums.columns), mayRepeat: len(block.Totals) > 1}
	for i := range block.Columns {
		r.readers = append(r.readers, t.Columns.Reading(i))
	}
	if t.rules.Whole {
		r = t.reckonWhole(block)
	}
	var rows []cells.Line
	var issues []cells.Issue
	for _, line := range block.Totals {
		label := labelOf(line.Fields)
		isNote := !label.Starts && t.totals != nil
		isUndated := label.Whole && !t.rules.Whole && !block.NeedsSums
		if isNote || isUndated || label.Starts && r.isTotal(line.Fields, label) {
			t.totals = append(t.totals, report.Line{Number: line.Number, Text: line.Text})
			continue
		}
		if label.Whole {
			issues = append(issues, cells.Issue{Row: len(rows), Reason: unprovedTotal})
		}
		r.addTo(r.withSubtotals, line.Fields)
		rows = append(rows, line)
	}
	if t.totals != nil {
		block.AddIssue(r.subtotals, subtotal)
	}
	return cells.BlockOf(block.Columns, rows, issues)
}

// reckonWhole adds up the cells of a file of one block, whatever types the settings or a feed give them.
func (t *Table) reckonWhole(block *cells.Block) *reckoning {
	width := len(block.Columns)
	r := &reckoning{sums: make([]totals.Sum, width), withSubtotals: make([]totals.Sum, width)}
	rules := t.rules.Inferring()
	for i := range block.Columns {
		r.readers = append(r.readers, infer.Survey(&block.Columns[i].Column, rules))
	}
	fields := make([]string, width)
	for row := range block.Rows {
		for i := range fields {
			text, _, null := rules.Value(&block.Columns[i].Column, row)
			fields[i] = ""
			if !null {
				fields[i] = string(text)
			}
		}
		r.addTo(r.withSubtotals, fields)
		if label := labelOf(fields); label.Whole || label.Ends {
			r.subtotals = append(r.subtotals, row)
		} else {
			r.addTo(r.sums, fields)
		}
	}
	return r
}

func labelOf(fields []string) totals.Label { return totals.LabelOf(cmp.Or(fields...)) }

func (r *reckoning) addTo(sums []totals.Sum, fields []string) {
	for i := range min(len(fields), len(sums)) {
		if figure, ok := r.figure(i, fields[i]); ok {
			sums[i].Add(figure.Value)
		}
	}
}

func (r *reckoning) figure(column int, cell string) (totals.Figure, bool) {
	text := []byte(cell)
	amount, isAmount := value.ReadAmount(text)
	if isAmount {
		text = amount.Digits
	}
	n := r.readers[column].AsNumber(text, true, false)
	if n == nil {
		return totals.Figure{}, false
	}
	f, _, ok := n.Nearest()
	if isAmount && amount.Negative {
		f = -f
	}
	_, fraction, _ := bytes.Cut(n.Plain, []byte("."))
	return totals.Figure{Value: f, Decimals: len(fraction)}, ok
}

func (r *reckoning) isTotal(fields []string, label totals.Label) bool {
	var figures, constants int
	for i := range min(len(fields), len(r.sums)) {
		figure, ok := r.figure(i, fields[i])
		if !ok {
			continue
		}
		figures++
		halved := r.withSubtotals[i]
		halved.Value /= 2
		if r.mayRepeat && halved.AddsUpTo(figure) {
			return true
		}
		for _, sum := range []totals.Sum{r.sums[i], r.withSubtotals[i]} {
			if sum.AddsUpTo(figure) || label.Averages && sum.AveragesTo(figure) && !sum.MayBeConstant() {
				return true
			}
		}
		if r.sums[i].AveragesTo(figure) {
			constants++
		}
	}
	// One mean may be chance, or a column of one value. All of them are not.
	return figures > 0 && constants == figures && label.Whole && (label.Averages || figures > 1)
}
