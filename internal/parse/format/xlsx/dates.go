package xlsx

import (
	"math"
	"regexp"
	"strings"
	"sync"
	"time"
)

// style is which parts of a moment a number format shows. With neither, the number is a number.
type style struct{ date, clock bool }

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

// builtIn knows the formats that a workbook need not define, those of East Asian editions included.
func builtIn(id int) style {
	within := func(first, last int) bool { return id >= first && id <= last }
	return style{
		date:  within(14, 17) || id == 22 || within(27, 31) || id == 36 || within(50, 58),
		clock: within(18, 22) || within(32, 35) || id == 45 || id == 47,
	}
}

var (
	literals = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"[^"]*"|[\\_*].|\[[^\]]*\]|general|am/pm|a/p`) })
	elapsed  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\[(h+|m+|s+)\]`) })
)

// styleOf reads a format code. A duration, such as [h]:mm, stays the number of days that is stored.
func styleOf(code string) style {
	code = strings.ToLower(code)
	if elapsed().MatchString(code) {
		return style{}
	}
	code, _, _ = strings.Cut(literals().ReplaceAllString(code, ""), ";")
	if strings.ContainsAny(code, "#?@") || strings.HasPrefix(code, "0") {
		return style{}
	}
	clock := strings.ContainsAny(code, "hs")
	return style{date: strings.ContainsAny(code, "yd") || strings.Contains(code, "m") && !clock, clock: clock}
}

// falseLeapDayError stands for the day that only the 1900 system has.
const falseLeapDayError = "#1900-02-29"

// appendMoment writes a serial number in ISO 8601, to the millisecond that workbooks keep. It reports false for a number that is no date.
func appendMoment(dst []byte, serial float64, s style, epoch1904 bool) ([]byte, bool) {
	const (
		millisPerDay       = 86_400_000
		start1900, start04 = -25569, -24107 // days since 1970
		// The 1900 system counts a 29 February in 1900.
		falseLeapDay = 60
	)
	if !(serial >= 0 && serial < 3e6) {
		return dst, false
	}
	millis := int64(math.Round(serial * millisPerDay))
	days := millis / millisPerDay
	layout := "2006-01-02T15:04:05.999"
	switch {
	case days == 0 && s.clock && (!s.date || !epoch1904):
		layout = "15:04:05.999"
	case millis == millisPerDay && !s.date:
		return append(dst, "24:00:00"...), true
	case !s.clock && millis%millisPerDay == 0:
		layout = "2006-01-02"
	}
	start := int64(start1900)
	switch {
	case epoch1904:
		start = start04
	case days == falseLeapDay:
		return append(dst, falseLeapDayError...), true
	case days < falseLeapDay:
		start++
	}
	moment := time.UnixMilli(millis + start*millisPerDay).UTC()
	if moment.Year() > 9999 {
		return dst, false
	}
	return moment.AppendFormat(dst, layout), true
}
