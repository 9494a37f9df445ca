// Package totals tells a total from a row that only has a total's label: some column must add up, or average, to it.
package totals

import (
	"slices"
	"strings"
	"unicode"
)

var (
	sumWords = strings.Fields(`total totals subtotal sum summe zwischensumme gesamt gesamtsumme insgesamt totaal totale totales
		totalt totaux somme suma soma summa celkem razem итого всего 合計 合计 总计 합계`)
	averageWords = strings.Fields("average avg mean mittelwert durchschnitt moyenne promedio")
)

// Label is what a cell says of its line.
type Label struct {
	// Starts says that it starts with a word for a total, and Whole that it has no other.
	Starts, Whole bool
	// Ends says that it ends with one, as a subtotal's "North total" does.
	Ends     bool
	Averages bool
}

// LabelOf reads a cell.
func LabelOf(cell string) Label {
	const longest = 48
	if cell == "" || len(cell) > longest {
		return Label{}
	}
	words := strings.FieldsFunc(strings.ToLower(cell), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	if len(words) > 1 && slices.Contains([]string{"grand", "sub", "overall"}, words[0]) {
		words = words[1:]
	}
	if len(words) == 0 {
		return Label{}
	}
	averages := slices.Contains(averageWords, words[0])
	starts := averages || slices.Contains(sumWords, words[0])
	return Label{Starts: starts, Whole: starts && len(words) == 1, Ends: slices.Contains(sumWords, words[len(words)-1]), Averages: averages}
}
