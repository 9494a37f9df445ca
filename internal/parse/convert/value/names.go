package value

import (
	"strings"
	"sync"
)

// Months in English, German, French, Spanish, Italian, Portuguese and Dutch.
var monthNames = [12]string{
	"jan january januar jän jänner janv janvier ene enero gen gennaio janeiro januari",
	"feb february februar févr fév février febrero febbraio fev fevereiro februari",
	"mar march mär mrz märz mars marzo março mrt maart",
	"apr april avr avril abr abril aprile",
	"may mai mayo mag maggio maio mei",
	"jun june juni juin junio giu giugno junho",
	"jul july juli juil juillet julio lug luglio julho",
	"aug august août ago agosto augustus",
	"sep sept september septembre septiembre set settembre setembro",
	"oct october okt oktober octobre octubre ott ottobre out outubro",
	"nov november novembre noviembre novembro",
	"dec december dez dezember déc décembre dic diciembre dicembre dezembro",
}

var monthNumbers = sync.OnceValue(func() map[string]int {
	numbers := map[string]int{}
	for i, names := range monthNames {
		for name := range strings.FieldsSeq(names) {
			numbers[name] = i + 1
		}
	}
	return numbers
})

func isWeekday(word string) bool {
	return len(word) >= 3 && strings.Contains(" monday tuesday wednesday thursday friday saturday sunday", " "+word)
}
