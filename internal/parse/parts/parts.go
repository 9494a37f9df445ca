// Package parts decides which of a file's parts are read: of a workbook's
// sheets, an archive's members, or the tables stacked in one text. It reads nothing.
package parts

import (
	"fmt"
	"slices"
	"strings"

	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// Kind is what a file's parts are.
type Kind uint8

// The kinds of part.
const (
	Sheets Kind = iota
	Members
	Stacked
)

// Summary is what a part's sample shows.
type Summary struct {
	Name   string
	Hidden bool
	// Columns are its own, in lower case and sorted. Parts with the same ones may share the slice.
	Columns []string
	// KeysVary says that a column may be absent just because no record has it, as in JSON.
	KeysVary bool
	Rows     int
	IsTable  bool
	// Problem is why it cannot be read, if it cannot.
	Problem *report.Error
}

// mayBeTable also holds for a part that cannot be read, unless its content or name says that it is something else.
func (s Summary) mayBeTable() bool {
	return s.IsTable || s.Problem != nil && s.Problem.Scope != report.NotData && !isNamedAsNotes(s.Name)
}

// Main returns the position of the file's main table: the one that matches the
// feed's columns, or else the first that is a table, or in a text the longest.
// A file with no table is read for whatever it has.
func Main(kind Kind, all []Summary, feed schema.Schema) (int, error) {
	known := map[string]bool{}
	for _, field := range feed {
		known[strings.ToLower(field.Name)] = true
		known[strings.ToLower(field.Source())] = true
	}
	best := -1
	var bestRank [4]int
	for i, s := range all {
		if s.Hidden || s.Problem != nil {
			continue
		}
		if rank := s.rank(kind, known); best < 0 || slices.Compare(rank[:], bestRank[:]) > 0 {
			best, bestRank = i, rank
		}
	}
	if best >= 0 && (all[best].IsTable || bestRank[0] > 0) {
		return best, nil
	}
	if err := whyNoTable(all, best); err != nil {
		return -1, err
	}
	return best, nil
}

func (s Summary) rank(kind Kind, known map[string]bool) (rank [4]int) {
	shared := 0
	for _, name := range s.Columns {
		if known[name] {
			shared++
		}
	}
	if 2*shared > len(s.Columns) {
		rank[0] = shared
	}
	if s.IsTable {
		rank[1] = 1
	}
	rank[2] = s.Rows
	if kind != Stacked {
		rank[2] = min(s.Rows, 1)
	}
	if !s.IsTable {
		rank[3] = len(s.Columns) // a header alone, rather than a note
	}
	return rank
}

// whyNoTable is the error of a file whose data can only be in a part that is not read.
func whyNoTable(all []Summary, best int) error {
	if at := slices.IndexFunc(all, func(s Summary) bool { return s.Problem != nil && !s.Hidden && s.mayBeTable() }); at >= 0 {
		return Blame(all[at].Name, all[at].Problem)
	}
	if best >= 0 && all[best].Columns != nil {
		return nil
	}
	var hidden []string
	for _, s := range all {
		switch {
		case s.Hidden && s.Columns != nil:
			hidden = append(hidden, s.Name)
		case s.Problem != nil:
			return Blame(s.Name, s.Problem)
		}
	}
	if hidden != nil {
		return &report.Error{Cause: "only hidden sheets have data: " + report.Names(hidden), Cure: "set `part` to read one"}
	}
	return nil
}

// Blame names the part that an error is in.
func Blame(part string, problem *report.Error) *report.Error {
	blamed := *problem
	blamed.Line = 0
	blamed.Cause = fmt.Sprintf("in %s: %s", report.Excerpt(part), &report.Error{Line: problem.Line, Cause: problem.Cause})
	return &blamed
}

// Unasked returns the parts to read when no setting chooses: the main table and, in an archive, the members like it.
// Sheets that are alike are not joined, since Jan and Feb look just like Actual and Budget.
func Unasked(kind Kind, all []Summary, main int) (chosen []int) {
	for i, s := range all {
		if i == main || kind == Members && main >= 0 && s.isLike(all[main]) {
			chosen = append(chosen, i)
		}
	}
	return chosen
}

func (s Summary) isLike(main Summary) bool {
	if s.Columns == nil {
		return false
	}
	if !s.KeysVary || !main.KeysVary {
		return slices.Equal(s.Columns, main.Columns)
	}
	shared := 0
	for _, name := range s.Columns {
		if _, found := slices.BinarySearch(main.Columns, name); found {
			shared++
		}
	}
	return 2*shared > len(s.Columns)+len(main.Columns)-shared
}

// Fates says what becomes of each part. asked says that a setting has chosen.
func Fates(all []Summary, chosen []int, asked bool) []report.Part {
	fates := make([]report.Part, len(all))
	for i, s := range all {
		part := report.Part{Name: s.Name, Fate: report.NoTable}
		_, isChosen := slices.BinarySearch(chosen, i)
		switch {
		case isChosen:
			part.Fate = report.Read
		case s.Hidden:
			part.Fate = report.Hidden
		case s.mayBeTable() && asked:
			part.Fate = report.LeftOut
		case s.mayBeTable():
			part.Fate = report.Unclaimed
		}
		if s.Problem != nil {
			part.Problem = s.Problem.Error()
		}
		fates[i] = part
	}
	return fates
}

// TablesAmong keeps the tables among the parts that a pattern has picked, or else the first that has columns.
// One that cannot be read fails the file, since it was asked for.
func TablesAmong(all []Summary, picked []int) (tables []int, err error) {
	for _, i := range picked {
		switch s := all[i]; {
		case s.IsTable:
			tables = append(tables, i)
		case s.mayBeTable():
			return nil, Blame(s.Name, s.Problem)
		}
	}
	// A part that is too small to pass for a table is one all the same if it has a table's columns.
	for _, i := range picked {
		isLike := func(table int) bool { return all[i].isLike(all[table]) }
		if !all[i].IsTable && slices.ContainsFunc(tables, isLike) {
			tables = append(tables, i)
		}
	}
	if tables == nil {
		first := slices.IndexFunc(picked, func(i int) bool { return all[i].Columns != nil })
		return picked[max(first, 0):][:1], nil
	}
	slices.Sort(tables)
	return tables, nil
}
