package readings

import (
	"bytes"

	"arrowfeed/internal/parse/cells"
	"arrowfeed/internal/parse/convert/column"
	"arrowfeed/internal/parse/convert/infer"
	"arrowfeed/internal/parse/convert/value"
	"arrowfeed/internal/schema"
)

// numberReader finds the numbers in a column for `emit: values`, where each cell is a row with a unit of its own.
type numberReader struct {
	column *infer.Column
	rules  *infer.Rules
	// money reads the digits beside a currency sign.
	money *column.Converter
	typed bool
	// shared says that the cells are of many variables, so that one's floats prove nothing about another.
	shared bool
	// isText says that a table would keep the column as text for good.
	isText bool
	// undecided says that the column's numbers have two readings.
	undecided bool

	metTwoMarks, metBareExponent bool
}

func newNumberReader(from *cells.Column, rules *infer.Rules, shared bool) *numberReader {
	c := infer.Survey(from, rules)
	r := &numberReader{
		column:    c,
		rules:     rules,
		money:     c.Converter,
		typed:     from.Typed,
		shared:    shared,
		isText:    c.Type().Kind == schema.String && !c.Undecided(),
		undecided: c.Ambiguous() && c.Likely().IsNumber(),
	}
	if r.isText { // nothing has weighed $1.200 for it
		either := column.Decision{Readers: rules.OpenSpellings("$"), Choice: column.ByAgreement}
		r.money = column.New(either, rules.Rules)
	}
	return r
}

// read returns a cell's number, or nil, and its currency sign or %. A variable that is declared a number takes more.
func (r *numberReader) read(text []byte, quoted, declared bool) (n *value.Number, sign string) {
	typedAsText := quoted && r.typed && !declared
	if typedAsText || !value.HasDigit(text) {
		return nil, ""
	}
	n = r.column.AsNumber(text, quoted, r.typed)
	if n == nil {
		n, sign = r.readAmount(text, quoted, declared)
	}
	switch {
	case declared:
		return n, sign
	case n == nil:
		r.noteDoubt(text)
		return nil, ""
	case n.Identifier:
		return nil, ""
	case r.shared && !r.typed && n.BareExponent():
		r.metBareExponent = true
		return nil, ""
	}
	return n, sign
}

func (r *numberReader) readAmount(text []byte, quoted, declared bool) (n *value.Number, sign string) {
	amount, ok := value.ReadAmount(text)
	if !ok || !declared && !r.takesNegative(amount) {
		return nil, ""
	}
	sign = string(amount.Sign)
	digits := r.column.Converter
	if schema.IsCurrency(sign) {
		digits = r.money
	}
	n = digits.AsNumber(amount.Digits, quoted, r.typed)
	if n == nil {
		r.metTwoMarks = r.metTwoMarks || !declared && r.hasTwoMarks(amount.Digits)
		return nil, ""
	}
	if amount.Negative {
		n.Negate()
	}
	return n, sign
}

// takesNegative takes (20) and 65- by a currency sign, and (20) in a column of one variable's amounts.
func (r *numberReader) takesNegative(amount value.Amount) bool {
	d := r.column.Decision()
	switch {
	case schema.IsCurrency(string(amount.Sign)):
		return true
	case amount.Parentheses:
		return !r.shared && column.TakesParentheses(d.Sign, d.Spellings...)
	}
	return !amount.LoneMinus
}

func (r *numberReader) hasTwoMarks(digits []byte) bool {
	return bytes.ContainsAny(digits, ".,") && len(value.NumberSpellings(digits, r.rules.Decimals, r.rules.Groups)) > 1
}

// noteDoubt records what would decide a cell that is not read as a number, if anything would.
func (r *numberReader) noteDoubt(text []byte) {
	if !r.undecided {
		return
	}
	var n value.Number
	if n.Parse(text, &schema.Spelling{Decimal: "."}) && n.BareExponent() {
		r.metBareExponent = true
	} else if !r.metTwoMarks {
		r.metTwoMarks = r.hasTwoMarks(text)
	}
}

// mayBeCode reports whether a number such as 1.10 stands among text such as 2.0.1, so that its last zero may matter.
func (r *numberReader) mayBeCode(n *value.Number) bool {
	return r.isText && !r.shared && !r.typed && !n.Integer && bytes.HasSuffix(n.Plain, []byte("0"))
}
