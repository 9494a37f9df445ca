package readings

import (
	"bytes"
	"cmp"
	"math"
	"strconv"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/convert/simd"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/parse/report"
	"arrowfeed/internal/schema"
)

// unpivot shows a row for each value.
type unpivot struct {
	*view
	catalog
	// numbers read the cells of each of the file's columns, in its own spelling.
	numbers  []*numberReader
	in       *cells.Block // the block that is shown
	builders [unitAt + 1]cells.Builder
	lines    stretched
	issues   []cells.Issue
}

const (
	valueAt = variableAt + 1 + iota
	textAt
	unitAt
)

func (v *view) values() *unpivot {
	u := &unpivot{view: v}
	v.add("variable", infer.Declaration{Type: textType})
	v.add("value", infer.Declaration{Type: &schema.Type{Kind: schema.Float}})
	v.add("text", infer.Declaration{Type: textType})
	v.add("unit", infer.Declaration{Type: textType})
	v.fill = u.fill
	v.valueWritten = u.written
	v.perVariable = true
	return u
}

// stretched gives the lines of rows that each stand for one of another block.
type stretched struct {
	cells.Memory
	rows []int32
}

func (s *stretched) Line(row int) int64 { return s.Memory.Line(int(s.rows[row])) }

func (u *unpivot) fill(in *cells.Block) error {
	for i := range u.builders {
		u.builders[i].Reset()
	}
	u.in = in
	u.numbers = append(u.numbers, make([]*numberReader, len(in.Columns)-len(u.numbers))...)
	u.lines = stretched{in.Memory, u.lines.rows[:0]}
	u.issues = u.issues[:0]
	stamps := u.out.Columns[timestampAt].Column
	instruments := u.out.Columns[instrumentAt].Column
	issues := in.Issues
	for row := range in.Rows {
		variables := u.variables
		damaged := len(issues) > 0 && issues[0].Row == row
		if u.long() {
			name, _, _ := u.rules.Value(&in.Columns[u.name].Column, row)
			variables = u.lookUp(u.mapping, in, name, damaged)
		}
		for i := range variables {
			if len(u.lines.rows)%rowsPerRequest == 0 {
				u.makeRoom()
			}
			if damaged {
				issue := issues[0]
				issue.Row = len(u.lines.rows)
				u.issues = append(u.issues, issue)
			}
			if variables[i].name == "" {
				u.issues = append(u.issues, cells.Issue{Row: len(u.lines.rows), Reason: "the row has no variable's name"})
			}
			u.builders[timestampAt].Write(stamps.Raw(row))
			u.builders[instrumentAt].Write(instruments.Raw(row))
			u.writeName(row, &variables[i], &instruments)
			sign := u.writeCell(in, row, &variables[i])
			if unit := cmp.Or(variables[i].Unit, sign); unit != "" {
				u.writeText(unitAt, unit)
			}
			for b := range u.builders {
				u.builders[b].End()
			}
			u.lines.rows = append(u.lines.rows, int32(row))
		}
		if damaged {
			issues = issues[1:]
		}
	}
	for i := range u.builders {
		syntax := cells.Syntax{Quote: '"', Typed: true}
		if i < variableAt {
			syntax = u.out.Columns[i].Syntax
		}
		u.out.Columns[i].Column = u.builders[i].Column(syntax)
	}
	u.out.Rows = len(u.lines.rows)
	u.out.Issues = u.issues
	u.out.Memory = &u.lines
	return nil
}

// rowsPerRequest keeps the asking for memory off the path of each value.
const rowsPerRequest = 256

// makeRoom asks for what the rows so far take, and for the next step of their growth.
func (u *unpivot) makeRoom() {
	const issueBytes = 400
	bytes := 4*cap(u.lines.rows) + issueBytes*len(u.issues)
	for i := range u.builders {
		bytes += u.builders[i].Bytes()
	}
	u.room.Reach(bytes + bytes/4)
}

// written is the file's cell for a row of the view, unless the row has that in `text`.
func (u *unpivot) written(row int) string {
	if len(u.out.Columns[textAt].Raw(row)) > 0 {
		return ""
	}
	position := u.value
	if !u.long() {
		position = u.variables[row%len(u.variables)].column
	}
	text, _, _ := u.rules.Value(&u.in.Columns[position].Column, int(u.lines.rows[row]))
	return string(text)
}

// writeName gives a row its variable.
func (u *unpivot) writeName(row int, v *variable, instruments *cells.Column) {
	name := v.name
	if u.PrefixVariables {
		instrument, _, _ := u.rules.Value(instruments, row)
		name = u.prefixed(string(instrument), name)
	}
	u.writeText(variableAt, name)
}

func (u *unpivot) writeText(at int, text string) {
	if text != "" {
		u.builders[at].WriteQuoted([]byte(text)) // the compiler makes no copy
	}
}

// writeCell puts a cell in `value`, `text` or both, and returns the sign that its number has.
func (u *unpivot) writeCell(in *cells.Block, row int, v *variable) (sign string) {
	position := max(v.column, u.value)
	from := &in.Columns[position].Column
	if u.numbers[position] == nil {
		u.numbers[position] = newNumberReader(from, u.rules, u.long())
	}
	text, quoted, null := u.rules.Value(from, row)
	if null {
		return ""
	}
	wantsNumber := v.Type != nil && v.Type.IsNumber()
	if v.Type != nil && !wantsNumber {
		u.builders[textAt].WriteQuoted(text)
		return ""
	}
	numbers := u.numbers[position]
	n, sign := numbers.read(text, quoted, wantsNumber)
	switch {
	case n != nil:
		hidesSign := sign != "" && v.Unit != "" && sign != v.Unit
		mayBeCode := !wantsNumber && numbers.mayBeCode(n)
		if held := u.writeNumber(n); !held || hidesSign || mayBeCode {
			u.builders[textAt].WriteQuoted(text)
		}
		return sign
	case wantsNumber, isErrorCell(from, text, quoted):
		u.builders[valueAt].WriteQuoted(text) // to be rescued, unless it is a marker
	case value.IsMarker(text) && mayHoldNumbers(numbers.column):
		u.builders[valueAt].WriteQuoted(text) // so that it is counted as a marker
	default:
		u.builders[textAt].WriteQuoted(text)
	}
	return ""
}

func mayHoldNumbers(c *infer.Column) bool { return c.Likely().IsNumber() || c.Field().Open }

func isErrorCell(from *cells.Column, text []byte, quoted bool) bool {
	return from.Errors && !quoted && bytes.HasPrefix(text, []byte("#"))
}

// notices names the columns whose numbers went to `text` for having two readings.
func (u *unpivot) notices() (notices []report.Notice) {
	var twoMarks, exponents []string
	for c, numbers := range u.numbers {
		if numbers != nil && numbers.metTwoMarks {
			twoMarks = append(twoMarks, u.names[c])
		}
		if numbers != nil && numbers.metBareExponent {
			exponents = append(exponents, u.names[c])
		}
	}
	if twoMarks != nil {
		notices = append(notices, report.Warnf("numbers with two readings are in `text`, from %s; set `decimal` to dot or comma", report.Names(twoMarks)))
	}
	if exponents != nil {
		notices = append(notices, report.Warnf("values such as 12E3, which could be codes or numbers, are in `text`, from %s; set the variable's `type` to number or string",
			report.Names(exponents)))
	}
	return notices
}

// writeNumber reports whether float64 holds the number as written.
func (u *unpivot) writeNumber(n *value.Number) (held bool) {
	if len(n.Plain) <= simd.ExactDigits && !n.Scientific {
		u.builders[valueAt].Write(n.Plain)
		return true
	}
	f, _ := strconv.ParseFloat(string(n.Plain), 64) // out of range is tested below
	if math.IsInf(f, 0) {
		return false
	}
	u.scratch = strconv.AppendFloat(u.scratch[:0], f, 'e', -1, 64)
	u.builders[valueAt].Write(u.scratch)
	return n.HeldBy(f)
}
