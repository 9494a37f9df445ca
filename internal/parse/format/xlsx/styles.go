package xlsx

import (
	"strings"

	"arrowfeed/internal/base/pattern"
)

// style is what a number format says of a number's meaning. With nothing set, the number is a number.
type style struct {
	// date and clock are the parts of a moment that it shows.
	date, clock bool
	// dateOrClock is for a format that is a date in some languages and a time in others.
	dateOrClock bool
	thai        bool
	duration    bool
	// sections is nil unless the format shows some numbers as text.
	sections *sections
}

type styleSheet struct {
	Formats []struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	} `xml:"numFmts>numFmt"`
	Cells []struct {
		Format int `xml:"numFmtId,attr"`
	} `xml:"cellXfs>xf"`
}

func (w *Workbook) readStyles() ([]style, error) {
	if w.parts[w.stylesPart] == nil {
		return nil, nil
	}
	sheet, err := decode[styleSheet](w, w.stylesPart)
	custom := map[int]style{}
	for _, format := range sheet.Formats {
		custom[format.ID] = styleOf(format.Code)
	}
	styles := make([]style, len(sheet.Cells))
	for i, cell := range sheet.Cells {
		var defined bool
		styles[i], defined = custom[cell.Format]
		if !defined {
			styles[i] = builtIn(cell.Format)
		}
	}
	return styles, err
}

// builtIn knows the formats that a workbook need not define: ECMA-376 part 1, 18.8.30.
func builtIn(id int) style {
	switch id {
	case 14, 15, 16, 17, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58:
		return style{date: true}
	case 18, 19, 20, 21, 32, 33, 45, 47:
		return style{clock: true}
	case 22:
		return style{date: true, clock: true}
	case 34, 35, 52, 53, 55, 56:
		return style{date: true, dateOrClock: true}
	case 46, 79:
		return style{duration: true}
	case 71, 72, 73, 74, 81:
		return style{date: true, thai: true}
	case 75, 76, 78, 80:
		return style{clock: true, thai: true}
	case 77:
		return style{date: true, clock: true, thai: true}
	}
	return style{}
}

var (
	literals = pattern.Lazy(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`)
	elapsed  = pattern.Lazy(`\[(h+|m+|s+)\]`)
)

// styleOf reads a format code.
func styleOf(code string) style {
	lower := strings.ToLower(code)
	if elapsed().MatchString(lower) {
		return style{duration: true}
	}
	first, _, _ := strings.Cut(literals().ReplaceAllString(lower, ""), ";")
	clock := strings.ContainsAny(first, "hs")
	date := strings.ContainsAny(first, "yd") || strings.Contains(first, "m") && !clock
	hasDigits := strings.ContainsAny(first, "#?@") || strings.HasPrefix(first, "0")
	if hasDigits || !date && !clock {
		return style{sections: sectionsOf(code)}
	}
	return style{date: date, clock: clock}
}
